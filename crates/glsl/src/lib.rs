//! The GLSL front end of fragloom: preprocessor, parser, rewrites and printer.
