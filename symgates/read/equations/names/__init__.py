"""What a letter stands for: in the gate, in the paper's own definitions, and under the operators around it."""
