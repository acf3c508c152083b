"""The options of a hierarchical controller: its sequences, and policies that reach subgoals."""
