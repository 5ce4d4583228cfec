//! The outline of a program: its structs, its memory and its functions.
//!
//! Every statement is one line, or a line that opens a block. Taking one away leaves a program that is still defined,
//! or one that does not compile.

use std::rc::Rc;

use super::types::{Language, Number, Type, UINT};

#[derive(Clone)]
pub(crate) struct Variable {
    pub(crate) name: String,
    pub(crate) ty: Type,
    pub(crate) is_writable: bool,
    /// Whether a function may take it by reference.
    pub(crate) is_private: bool,
}

#[derive(Clone)]
pub(crate) struct Function {
    pub(crate) name: String,
    pub(crate) result: Number,
    /// Each with whether it is `inout`, or a pointer.
    pub(crate) parameters: Vec<(Type, bool)>,
}

pub(crate) struct Generator {
    pub(crate) language: Language,
    pub(crate) random: fastrand::Rng,
    pub(crate) text: String,
    pub(crate) variables: Vec<Variable>,
    pub(crate) functions: Vec<Function>,
    /// That of the function being written.
    pub(crate) result: Number,
    /// Its labels, and how many of them have a place so far.
    pub(crate) labels: (usize, usize),
    pub(crate) uses_waves: bool,
    prefix: String,
    structs: Vec<Type>,
    names: usize,
}

/// Loops within each other, each with a counter of its own.
pub(crate) const MOST_LOOPS: usize = 2;

/// Declares `uint p{seed}_run(uint lane)`, which in OpenCL C also takes `global uint *memory`.
pub(crate) fn generate(language: Language, seed: u64) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut generator = Generator {
        language,
        uses_waves: language == Language::Hlsl && random.u8(..4) == 0,
        random,
        text: String::new(),
        variables: Vec::new(),
        functions: Vec::new(),
        result: UINT,
        labels: (0, 0),
        prefix: format!("p{seed}_"),
        structs: Vec::new(),
        names: 0,
    };
    let stored = [(); 2].map(|()| generator.record());
    if language == Language::Hlsl {
        generator.resources(&stored);
    }
    for _ in 0..generator.random.u8(1..3) {
        generator.helper();
    }
    generator.entry(&stored[1]);
    generator.text
}

impl Generator {
    pub(crate) fn one_in(&mut self, count: u32) -> bool {
        self.random.u32(..count) == 0
    }

    pub(crate) fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())].clone()
    }

    pub(crate) fn line(&mut self, line: impl AsRef<str>) {
        self.text.extend([line.as_ref(), "\n"]);
    }

    pub(crate) fn name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    pub(crate) fn number(&mut self) -> Number {
        let widths: &[u32] = if self.language == Language::Hlsl {
            &[32, 32, 32, 32, 64]
        } else {
            &[8, 16, 32, 32, 32, 64]
        };
        Number {
            bits: self.pick(widths),
            is_signed: self.random.bool(),
            components: self.pick(&[1, 1, 1, 2, 3, 4]),
        }
    }

    fn any_type(&mut self, is_stored: bool) -> Type {
        let is_hlsl = self.language == Language::Hlsl;
        let ty = match self.random.u8(..7) {
            0 if is_hlsl => Type::Matrix(self.random.usize(2..=4), self.random.usize(2..=4)),
            1 if !self.structs.is_empty() => return self.pick(&self.structs.clone()),
            // DXC lays out 64-bit vectors in one way for DXIL, and in another for SPIR-V.
            _ if is_hlsl && is_stored => Type::Number(Number { bits: 32, ..self.number() }),
            _ => Type::Number(self.number()),
        };
        if self.one_in(4) { Type::Array(Rc::new(ty), self.random.usize(2..=3)) } else { ty }
    }

    fn record(&mut self) -> Type {
        let fields: Vec<Type> = (0..self.random.u8(2..4)).map(|_| self.any_type(true)).collect();
        let (name, mut members) = (self.name(&format!("{}S", self.prefix)), String::new());
        for (at, field) in fields.iter().enumerate() {
            members += &format!("{}; ", field.declare(&format!("m{at}"), self.language));
        }
        match self.language {
            Language::Hlsl => self.line(format!("struct {name} {{ {members}}};")),
            Language::OpenCl => self.line(format!("typedef struct {{ {members}}} {name};")),
        }
        self.structs.push(Type::Struct(Rc::new((name, fields))));
        self.structs[self.structs.len() - 1].clone()
    }

    fn resources(&mut self, [small, large]: &[Type; 2]) {
        let [small_name, large_name] = [small, large].map(|ty| ty.declare("", Language::Hlsl));
        self.line(format!("ConstantBuffer<{large_name}> constants : register(b1);"));
        self.line(format!("StructuredBuffer<{large_name}> table : register(t2);"));
        self.line(format!("RWStructuredBuffer<{small_name}> memory : register(u3);"));
        self.line("static uint3 counts = uint3(1, 2, 3);");
        let counts = Type::Number(UINT.with_components(3));
        let all = [
            ("constants", large, false),
            ("table[lane]", large, false),
            ("memory[lane]", small, true),
            ("counts", &counts, true),
        ];
        for (name, ty, is_writable) in all {
            self.variables.push(Variable {
                name: name.into(),
                ty: ty.clone(),
                is_writable,
                is_private: false,
            });
        }
    }

    fn helper(&mut self) {
        let (outer, name, result) =
            (self.variables.len(), self.name(&format!("{}f", self.prefix)), self.number());
        let (mut parameters, mut spelt) = (Vec::<(Type, bool)>::new(), String::new());
        for _ in 0..self.random.u8(1..4) {
            // Parameters of one type can alias.
            let ty = match (parameters.last().filter(|_| self.random.bool()), self.any_type(false))
            {
                (Some((last, _)), _) => last.clone(),
                (_, Type::Array(element, _)) => (*element).clone(),
                (_, ty) => ty,
            };
            let (name, is_reference) = (self.name("a"), !self.one_in(3));
            let (mode, name) = match (is_reference, self.language) {
                (true, Language::Hlsl) => ("inout ", name),
                (true, Language::OpenCl) => ("", format!("(*{name})")),
                (false, _) => ("", name),
            };
            spelt += &format!(", {mode}{}", ty.declare(&name, self.language));
            self.variables.push(Variable {
                name,
                ty: ty.clone(),
                is_writable: true,
                is_private: true,
            });
            parameters.push((ty, is_reference));
        }
        let mark =
            if self.language == Language::Hlsl && self.random.bool() { "CALLED " } else { "" };
        self.line(format!("{mark}{} {name}(uint lane{spelt}) {{", result.name(self.language)));
        self.body(result, 1..2, 2);
        let value = self.expression(result, 2);
        self.line(format!("return {value}; }}"));
        self.variables.truncate(outer);
        self.functions.push(Function { name, result, parameters });
    }

    fn entry(&mut self, stored: &Type) {
        if self.language == Language::Hlsl {
            self.line(format!("uint {}run(uint lane) {{", self.prefix));
        } else {
            self.line(format!("uint {}run(uint lane, global uint *memory) {{", self.prefix));
            let name = format!("((global {}*)memory)[lane]", stored.declare("", self.language));
            self.variables.push(Variable {
                name,
                ty: stored.clone(),
                is_writable: true,
                is_private: false,
            });
        }
        self.body(UINT, 2..5, 5);
        for variable in self.variables.clone().iter().filter(|variable| variable.is_writable) {
            for (path, number) in variable.ty.leaves(&variable.name) {
                let word = self.folded(&path, number);
                self.line(format!("hash = hash * 31u + {word};"));
            }
        }
        self.line("return hash; }");
    }

    fn body(&mut self, result: Number, locals: std::ops::Range<u8>, statements: u8) {
        self.result = result;
        self.labels = (
            if self.language == Language::OpenCl && self.one_in(3) {
                self.random.usize(1..4)
            } else {
                0
            },
            0,
        );
        self.line("uint hash = lane, fuel = 3u, i0 = 0u, i1 = 0u;");
        for name in ["lane", "i0", "i1"] {
            self.variables.push(Variable {
                name: name.into(),
                ty: Type::Number(UINT),
                is_writable: false,
                is_private: false,
            });
        }
        (0..self.random.u8(locals)).for_each(|_| self.local());
        (0..statements).for_each(|_| self.statement(Default::default()));
        (self.labels.1..self.labels.0).for_each(|label| self.line(format!("L{label}:;")));
    }

    pub(crate) fn local(&mut self) {
        let (name, ty) = (self.name("v"), self.any_type(false));
        let value = self.initializer(&ty);
        self.line(format!("{} = {value};", ty.declare(&name, self.language)));
        self.variables.push(Variable { name, ty, is_writable: true, is_private: true });
    }
}
