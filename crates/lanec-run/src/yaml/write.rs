//! Prints the tree in the layout of LLVM's YAML writer. FileCheck patterns depend on where its
//! lines break.

use super::{Node, Value};

const KEY_WIDTH: usize = 16;
const WRAP_COLUMN: usize = 70;

impl Node {
    pub(crate) fn to_document(&self) -> String {
        let mut writer = Writer { text: "---".into(), line_start: 0 };
        writer.new_line(0);
        writer.node(self);
        writer.text + "\n...\n"
    }

    /// Whether the node starts on the line of its key.
    fn is_inline(&self) -> bool {
        match &self.value {
            Value::Scalar(_) => true,
            Value::Sequence(items) => {
                items.iter().all(|item| matches!(item.value, Value::Scalar(_)))
            }
            Value::Mapping(entries) => entries.is_empty(),
        }
    }
}

struct Writer {
    text: String,
    line_start: usize,
}

impl Writer {
    fn column(&self) -> usize {
        self.text.len() - self.line_start
    }

    fn spaces(&mut self, count: usize) {
        self.text.extend(std::iter::repeat_n(' ', count));
    }

    fn new_line(&mut self, indent: usize) {
        self.text.push('\n');
        self.line_start = self.text.len();
        self.spaces(indent);
    }

    fn node(&mut self, node: &Node) {
        let indent = self.column();
        match &node.value {
            Value::Scalar(text) => self.scalar(text),
            Value::Sequence(items) if node.is_inline() => self.flow_sequence(items),
            Value::Sequence(items) => {
                for (index, item) in items.iter().enumerate() {
                    if index > 0 {
                        self.new_line(indent);
                    }
                    self.text += "- ";
                    self.node(item);
                }
            }
            Value::Mapping(entries) if entries.is_empty() => self.text += "{}",
            Value::Mapping(entries) => {
                for (index, entry) in entries.iter().enumerate() {
                    if index > 0 {
                        self.new_line(indent);
                    }
                    self.scalar(&entry.key);
                    self.text.push(':');
                    if entry.value.is_inline() {
                        self.spaces(KEY_WIDTH.saturating_sub(entry.key.len()).max(1));
                    } else {
                        self.new_line(indent + 2);
                    }
                    self.node(&entry.value);
                }
            }
        }
    }

    fn flow_sequence(&mut self, items: &[Node]) {
        let indent = self.column() + 2;
        self.text += "[ ";
        for (index, item) in items.iter().enumerate() {
            if index > 0 {
                self.text += ", ";
            }
            if self.column() > WRAP_COLUMN {
                self.new_line(indent);
            }
            self.node(item);
        }
        self.text += " ]";
    }

    fn scalar(&mut self, text: &str) {
        let is_plain = |character: char| character.is_alphanumeric() || "_.+-".contains(character);
        if !matches!(text, "" | "-") && text.chars().all(is_plain) {
            self.text += text;
        } else {
            self.text += &format!("'{}'", text.replace('\'', "''"));
        }
    }
}
