//! The scene language of fragloom, which is Flitter's.
