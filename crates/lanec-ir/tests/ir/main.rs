//! The builder, the text form and the verifier, each seen through the others.

mod building;
mod folding;
mod structurizing;
mod text_form;
mod verifying;
