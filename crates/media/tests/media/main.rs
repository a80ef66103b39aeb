mod pictures;
mod reading;
mod sound;
mod studio;
mod writing;
