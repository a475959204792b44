//! The odds lab. Its URL is the serialised request, and its form is a view of that.

mod form;
mod page;
mod question;
mod request;

pub use page::{show_answer, show_page};
