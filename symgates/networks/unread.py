"""What can be said of a network in which some nodes, such as decisions, have no table that symgates reads."""

from dataclasses import replace

from symgates.errors import InputError, listed, warn
from symgates.model.network import Net, Question, ancestry, boundary


def require_read(net: Net, question: Question, conditioned: bool) -> None:
    """Refuse a question whose answer the table of an unread node could change."""
    if not net.unread:
        return
    parents = net.parents | {node.name: node.parents for node in question.propositions}
    targets = [target.name for target in question.targets]
    matter = set(ancestry(parents, [*targets, *question.evidence])) & net.unread.keys()
    # a table matters if a further parent of its node would not be d-separated from the answer
    if conditioned:
        tables = {f" table of {name}": name for name in matter}
        parents |= {name: (*parents[name], table) for table, name in tables.items()}
        parents |= dict.fromkeys(tables, ())
        free = [name for name in targets if name not in question.evidence]
        reached = boundary(parents, free, {*tables, *question.evidence})
        matter = {tables[table] for table in reached & tables.keys()}
    for name in (own for own in net.unread if own in matter):
        raise InputError(
            f"the answer depends on {name}. It is {net.unread[name]}, for which symgates has no probabilities. "
            "Ask about variables that it does not influence, or give it a table."
        )


def without_unread(net: Net) -> Net:
    """The rest of the network, which is complete by itself."""
    if not net.unread:
        return net
    left_out: dict[str, None] = {}
    for name, parents in net.parents.items():
        if name in net.unread or left_out.keys() & parents:
            left_out[name] = None
    name, kind = next(iter(net.unread.items()))
    if len(left_out) == len(net.nodes):
        raise InputError(f"no node has probabilities of its own and of all its ancestors: {name} is {kind}.")
    warn(f"{listed(left_out)}: left out, for want of probabilities. {name} is {kind}.")
    nodes = {name: node for name, node in net.nodes.items() if name not in left_out}
    keys = {**net.keys, "node": {name: own for name, own in net.keys["node"].items() if name in nodes}}
    return replace(
        net, variables={name: net.variables[name] for name in keys["node"]}, nodes=nodes, keys=keys
    )
