//! Variables, aliases and functions.

use super::Printer;
use crate::tree::{
    Align, Constant, ConstantKind, Function, Global, GlobalData, Interface, Linkage, Symbol,
    TypeKind, Variable, Visibility,
};

impl<'a> Printer<'a> {
    fn word(&mut self, word: Option<&str>) -> &mut Self {
        word.into_iter().fold(self, |printer, word| printer.text(" ").text(word))
    }

    pub(super) fn words(&mut self, words: Option<Symbol>) -> &mut Self {
        self.word(words.map(|it| &self.module.symbols[it]))
    }

    fn global_prefix(&mut self, data: &GlobalData, spell_external: bool) -> &mut Self {
        self.word(
            (spell_external || data.linkage != Linkage::External).then(|| data.linkage.keyword()),
        );
        self.text_if(data.dso_local, " dso_local");
        self.word((data.visibility != Visibility::Default).then(|| data.visibility.keyword()))
            .words(data.storage)
    }

    fn address(&mut self, data: &GlobalData) -> &mut Self {
        self.word(data.unnamed_address.map(|it| it.keyword()))
            .address_space(" ", data.address_space)
    }

    fn placement(&mut self, separator: &str, data: &GlobalData) -> &mut Self {
        if let Some(section) = data.section {
            self.text(separator).text("section ").string(section);
        }
        if let Some(partition) = data.partition {
            self.text(separator).text("partition ").string(partition);
        }
        if let Some(comdat) = data.comdat {
            self.text(separator).text("comdat");
            if data.name != Some(comdat) {
                self.text("($").name(comdat).text(")");
            }
        }
        self.align(separator, data.align)
            .text_if(!data.trailer.is_empty(), " ")
            .pieces(&data.trailer, &[])
    }

    pub(super) fn align(&mut self, separator: &str, align: Option<Align>) -> &mut Self {
        align.into_iter().fold(self, |printer, align| {
            printer.text(separator).text("align ").display(align.bytes())
        })
    }

    pub(super) fn variable(&mut self, global: Global, variable: &Variable) {
        let data = &self.module.globals[global];
        self.global(global)
            .text(" =")
            .global_prefix(data, variable.initializer.is_none())
            .address(data);
        self.text_if(variable.externally_initialized, " externally_initialized");
        self.text(if variable.is_constant { " constant " } else { " global " }).ty(data.ty);
        if let Some(initializer) = variable.initializer {
            self.text(" ").constant(initializer);
        }
        self.placement(", ", data)
            .attachments(", ", &data.attachments)
            .attributes(variable.attributes)
            .text("\n");
    }

    pub(super) fn alias(&mut self, global: Global, keyword: &str, target: Constant) {
        let data = &self.module.globals[global];
        self.global(global)
            .text(" =")
            .global_prefix(data, false)
            .word(data.unnamed_address.map(|it| it.keyword()));
        self.text(keyword).ty(data.ty).text(", ");
        match self.module.constants[target].kind {
            ConstantKind::Expression(_) => self.constant(target),
            _ => self.typed_constant(target),
        };
        self.placement(", ", data).attachments(", ", &data.attachments).text("\n");
    }

    pub(super) fn interface_prefix(&mut self, interface: &Interface) -> &mut Self {
        self.words(interface.calling_convention).attributes(interface.result_attributes)
    }

    pub(super) fn parameter_attributes(
        &mut self,
        interface: &Interface,
        index: usize,
    ) -> &mut Self {
        self.attributes(interface.parameter_attributes.get(index).copied().flatten())
    }

    pub(super) fn function(&mut self, global: Global, function: &'a Function) {
        let data = &self.module.globals[global];
        let interface = &function.interface;
        let TypeKind::Function { result, parameters, variadic } = &self.module.types[data.ty]
        else {
            unreachable!("a function has a function type")
        };
        let is_definition = !function.layout.is_empty();
        self.number_locals(function);
        self.paragraph();
        if is_definition {
            self.text("define");
        } else {
            self.text("declare").attachments(" ", &data.attachments);
        }
        self.global_prefix(data, false)
            .interface_prefix(interface)
            .text(" ")
            .ty(*result)
            .text(" ")
            .global(global);
        self.text("(").list(parameters.iter().enumerate(), |printer, (index, &ty)| {
            printer.ty(ty).parameter_attributes(interface, index);
            if is_definition {
                printer.text(" ").local(function.parameters[index])
            } else {
                printer
            }
        });
        self.close_parameters(parameters.len(), *variadic)
            .address(data)
            .attributes(interface.function_attributes);
        self.placement(" ", data);
        if is_definition {
            self.attachments(" ", &data.attachments).text(" {\n").blocks().text("}");
        }
        self.text("\n");
    }

    fn number_locals(&mut self, function: &'a Function) {
        self.function = function;
        let mut next = 0;
        let mut number = |is_unnamed: bool| {
            next += u32::from(is_unnamed);
            next.wrapping_sub(1)
        };
        for &parameter in &function.parameters {
            self.local_numbers[parameter] = number(function.locals[parameter].name.is_none());
        }
        for &block in &function.layout {
            self.block_numbers[block] = number(function.blocks[block].name.is_none());
            for result in function.blocks[block]
                .instructions
                .iter()
                .filter_map(|instruction| instruction.result)
            {
                self.local_numbers[result] = number(function.locals[result].name.is_none());
            }
        }
    }

    fn blocks(&mut self) -> &mut Self {
        let function = self.function;
        for (index, &block) in function.layout.iter().enumerate() {
            if index > 0 || function.blocks[block].name.is_some() {
                self.text_if(index > 0, "\n").block(block).text(":\n");
            }
            for instruction in &function.blocks[block].instructions {
                self.instruction(instruction);
            }
        }
        self
    }
}
