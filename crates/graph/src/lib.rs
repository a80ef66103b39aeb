//! The nodes and the planner of fragloom: from a node tree to a plan, without a GPU.
