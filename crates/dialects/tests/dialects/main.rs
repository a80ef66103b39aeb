mod mutation;
mod template;
