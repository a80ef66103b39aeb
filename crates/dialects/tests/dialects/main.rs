mod combination;
mod mutation;
mod template;
mod trial;
