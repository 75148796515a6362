"""Equations as papers print them, read into the notation of a gate's `formula`.

    document → displays → lexemes → statements → claims → phrases → trees → equations

An equation is read as it is printed. What has two readings is refused, since either could give a false verdict.

Each folder builds on those before it: `latex`, `names`, `operators`, `values`. The modules here read whole statements.
"""
