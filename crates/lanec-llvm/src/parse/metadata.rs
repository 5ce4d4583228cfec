//! Metadata. Debug information is skipped as it is read, and references to it are removed at the
//! end.

use super::{Kind, Name, Parsed, Parser};
use crate::tree::{Attachment, Attachments, GlobalKind, Metadata, Node, NodeData};

impl Parser<'_> {
    pub(super) fn metadata_definition(&mut self) -> Parsed<()> {
        let span = self.span();
        let name = self.name(Kind::Metadata, "metadata")?;
        self.expect(b'=')?;
        if let Name::Text(name) = name {
            self.expect(b'!')?;
            self.expect(b'{')?;
            let nodes = self.collect(b'}', Self::node)?;
            self.module.named_metadata.push((name, nodes));
            return Ok(());
        }
        let node = self.nodes.define(name, span, || self.module.nodes.push(NodeData::default()))?;
        self.node_body(node)
    }

    fn node_body(&mut self, node: Node) -> Parsed<()> {
        let distinct = self.eat_word("distinct");
        if self.advance_if(self.token.kind == Kind::Metadata) {
            self.debug_nodes.insert(node);
            return self.parenthesised_text().map(drop);
        }
        self.expect(b'!')?;
        self.expect(b'{')?;
        let operands = self.nested(|parser| parser.collect(b'}', Self::metadata))?;
        self.module.nodes[node] = NodeData { distinct, operands, specialized: None };
        Ok(())
    }

    fn node(&mut self) -> Parsed<Node> {
        if self.token.kind == Kind::Metadata && self.token.text.as_bytes()[0].is_ascii_digit() {
            let span = self.span();
            let name = self.name(Kind::Metadata, "metadata")?;
            return Ok(self
                .nodes
                .refer(name, span, || self.module.nodes.push(NodeData::default())));
        }
        let node = self.module.nodes.push(NodeData::default());
        self.node_body(node).map(|()| node)
    }

    pub(super) fn at_node(&self) -> bool {
        self.at(b'!') || self.token.kind == Kind::Metadata
    }

    pub(super) fn metadata(&mut self) -> Parsed<Metadata> {
        match self.token.kind {
            Kind::Punctuation(b'!') if self.peek().kind == Kind::String => {
                self.advance();
                self.string().map(Metadata::String)
            }
            Kind::Punctuation(b'!') | Kind::Metadata => self.node().map(Metadata::Node),
            Kind::Word if self.word() == "null" => {
                self.expect_word("null").map(|()| Metadata::Null)
            }
            _ => self.typed_constant().map(Metadata::Constant),
        }
    }

    /// Adds `!kind !node` to the list, unless it is debug information.
    pub(super) fn attachment(&mut self, attachments: &mut Attachments) -> Parsed<()> {
        let is_debug = matches!(self.token.text, "dbg" | "DIAssignID" | "heapallocsite");
        let attachment =
            Attachment { kind: self.symbol(Kind::Metadata, "metadata")?, node: self.node()? };
        if !is_debug {
            attachments.push(attachment);
        }
        Ok(())
    }

    pub(super) fn drop_debug_information(&mut self) {
        let module = &mut self.module;
        module.order.retain(|&global| {
            let data = &module.globals[global];
            !(matches!(data.kind, GlobalKind::Function(_))
                && data.name.is_some_and(|name| module.symbols[name].starts_with("llvm.dbg.")))
        });
        module.named_metadata.retain(|&(name, _)| !module.symbols[name].starts_with("llvm.dbg."));
        for (_, nodes) in &mut module.named_metadata {
            nodes.retain(|&node| match module.nodes[node].operands[..] {
                [_, Metadata::String(flag), _] => {
                    !matches!(&module.symbols[flag], "Debug Info Version" | "Dwarf Version")
                }
                _ => !self.debug_nodes.contains(&node),
            });
        }
        for node in module.nodes.values_mut() {
            node.operands.retain(
                |operand| !matches!(operand, Metadata::Node(it) if self.debug_nodes.contains(it)),
            );
        }
    }
}
