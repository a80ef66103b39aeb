//! The OpenGL back end of fragloom.
