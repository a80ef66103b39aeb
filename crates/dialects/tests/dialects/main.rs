mod combination;
mod mutation;
mod shaders;
mod template;
mod trial;
