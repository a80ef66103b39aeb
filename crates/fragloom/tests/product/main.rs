//! The product as its users meet it: through the command and the library. One module for each topic.

mod classes;
mod clos;
mod command;
mod support;
