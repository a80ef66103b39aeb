//! A screen-space shader engine for Flitter, Shadertoy, LÖVE, WebGL and Trial shaders.
