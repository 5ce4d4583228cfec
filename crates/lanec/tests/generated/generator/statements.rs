//! Statements. Only they have effects, so the order in which operands are evaluated never matters.

use super::program::{Function, Generator, MOST_LOOPS, Variable};
use super::types::{Language, Number, Type, UINT};

/// What lies around a statement.
#[derive(Clone, Copy, Default)]
pub(crate) struct Around {
    depth: usize,
    loops: usize,
    can_break: bool,
}

impl Generator {
    pub(crate) fn statement(&mut self, around: Around) {
        if self.labels.1 < self.labels.0 && self.one_in(5) {
            self.line(format!("L{}:;", self.labels.1));
            self.labels.1 += 1;
        }
        match self.random.u8(..if around.depth < 3 { 20 } else { 13 }) {
            0 | 1 if !self.functions.is_empty() && around.loops < MOST_LOOPS => self.call(),
            2 | 3 => self.jump(around),
            4 => {
                let (path, number) = self.number_place(|_| true);
                let word = self.folded(&path, number);
                self.line(format!("hash = hash * 7u + {word};"));
            }
            5 | 6 if self.uses_waves => self.wave_operation(),
            // A jump must not pass an initialiser.
            7 if self.labels.0 == 0 && around.depth > 0 => self.local(),
            8 => self.copy(),
            9 if self.language == Language::Hlsl && self.random.bool() => self.long_vector(),
            ..13 => self.assignment(),
            13..16 => self.branch(around),
            16..19 if around.loops < MOST_LOOPS => self.repetition(around),
            _ => self.switch(around),
        }
    }

    fn block(&mut self, around: Around) {
        let outer = self.variables.len();
        (0..self.pick(&[1, 1, 2, 2, 3]))
            .for_each(|_| self.statement(Around { depth: around.depth + 1, ..around }));
        self.variables.truncate(outer);
    }

    fn assignment(&mut self) {
        let (target, number) = self.number_place(|variable| variable.is_writable);
        let (target, number) = self.some_lanes(target, number, false);
        let wraps = number == number.wrapping();
        let operator = self.pick(if wraps {
            &["=", "=", "^=", "+=", "-=", "*=", "++"]
        } else {
            &["=", "=", "^=", "|=", ">>="]
        });
        // A scalar converts by itself.
        let given = if number.components == 1 && !wraps {
            self.number().with_components(1)
        } else {
            number
        };
        let value = match operator {
            "++" => String::new(),
            ">>=" => format!("{} & {}", self.expression(number, 1), self.constant(number, 7)),
            _ => self.expression(given, 2),
        };
        self.line(format!("{target} {operator} {value};"));
    }

    fn copy(&mut self) {
        let (target, ty) = self.place(|variable| variable.is_writable, true);
        if !matches!(ty, Type::Array(..)) || self.language == Language::Hlsl {
            let value = self.value(&ty).filter(|_| !matches!(ty, Type::Number(_)));
            value.into_iter().for_each(|value| self.line(format!("{target} = {value};")));
        }
    }

    fn branch(&mut self, around: Around) {
        let hint = if self.language == Language::Hlsl {
            self.pick(&["", "", "[branch] ", "[flatten] "])
        } else {
            ""
        };
        let condition = self.condition(2);
        self.line(format!("{hint}if ({condition}) {{"));
        self.block(around);
        if self.random.bool() {
            self.line("} else {");
            self.block(around);
        }
        self.line("}");
    }

    fn repetition(&mut self, around: Around) {
        let (counter, count) = (format!("i{}", around.loops), self.random.u8(1..5));
        let bound = if self.random.bool() {
            format!("{count}u")
        } else {
            format!("({} & 3u)", self.expression(UINT, 1))
        };
        let (head, tail) = match self.random.u8(..5) {
            0 => (format!("{counter} = 0u; while ({counter}++ < {bound}) {{"), "}".into()),
            1 => (format!("{counter} = 0u; do {{"), format!("}} while (++{counter} < {bound});")),
            2 => (
                format!("for ({counter} = 0u;; {counter}++) {{ if ({counter} >= {bound}) break;"),
                "}".into(),
            ),
            _ => (
                format!("for ({counter} = 0u; {counter} < {bound}; {counter}++) {{"),
                String::from("}"),
            ),
        };
        self.line(head);
        self.block(Around { loops: around.loops + 1, can_break: true, ..around });
        self.line(tail);
    }

    fn switch(&mut self, around: Around) {
        let mut labels = ["case 0:", "case 1: case 5:", "case 3:", "default:"];
        self.random.shuffle(&mut labels);
        let selector = self.expression(UINT, 1);
        self.line(format!("switch ({selector} % 6u) {{"));
        for label in &labels[..self.random.usize(2..=4)] {
            self.line(format!("{label} {{"));
            self.block(Around { can_break: true, depth: around.depth + 1, ..around });
            // No rule says whether lanes that fall through join those that jumped there.
            let end = self.pick(&[
                "} break;",
                "} break;",
                if self.uses_waves { "} break;" } else { "}" },
            ]);
            self.line(end);
        }
        self.line("}");
    }

    fn jump(&mut self, around: Around) {
        let condition = self.condition(1);
        let line = match self.random.u8(..6) {
            _ if self.labels.0 > 0 && self.random.bool() => {
                format!(
                    "if ({condition} && fuel > 0u) {{ fuel--; goto L{}; }}",
                    self.random.usize(..self.labels.0)
                )
            }
            0 | 1 if around.loops > 0 => format!("if ({condition}) continue;"),
            ..5 if around.can_break => format!("if ({condition}) break;"),
            // Most lanes should reach the end, where everything is looked at.
            _ => {
                let (lane, value) = (self.random.u8(..8), self.expression(self.result, 1));
                let hash = self.convert("hash", self.result.with_components(1));
                format!("if (lane == {lane}u && {condition}) return {value} ^ {hash};")
            }
        };
        self.line(line);
    }

    /// DXC at times passes `inout` by reference, against the language, so it is given the copies spelt out.
    fn call(&mut self) {
        let Function { name, result, parameters } = self.pick(&self.functions.clone());
        let (mut before, mut after, mut arguments, mut copies) =
            (String::new(), String::new(), String::new(), String::new());
        for (ty, is_reference) in &parameters {
            let is_free = |variable: &Variable| variable.is_private && variable.ty == *ty;
            let candidates: Vec<String> =
                self.variables.iter().filter(|it| is_free(it)).map(|it| it.name.clone()).collect();
            let argument = match self
                .random
                .choice(candidates)
                .filter(|_| *is_reference || !matches!(ty, Type::Number(_)))
            {
                Some(variable) => variable,
                None => {
                    let (name, value) = (self.name("t"), self.initializer(ty));
                    before += &format!("{} = {value}; ", ty.declare(&name, self.language));
                    name
                }
            };
            let argument = match (is_reference, self.language) {
                (true, Language::Hlsl) => {
                    let copy = self.name("c");
                    copies +=
                        &format!("PEER_ONLY({} = {argument};) ", ty.declare(&copy, self.language));
                    after += &format!("PEER_ONLY({argument} = {copy};) ");
                    format!("EITHER({argument}, {copy})")
                }
                (true, Language::OpenCl) => format!("&{argument}"),
                (false, _) => argument,
            };
            arguments += &format!(", {argument}");
        }
        let (declared, word) =
            (Type::Number(result).declare("given", self.language), self.folded("given", result));
        self.line(format!(
            "{{ {before}{copies}{declared} = {name}(lane{arguments}); {after}hash = hash * 5u + {word}; }}"
        ));
    }

    /// `EACH` works on whole vectors where `LONG` is one, and else on each element of an array.
    fn long_vector(&mut self) {
        let length = self.pick(&[5, 8, 13, 33]);
        let components: Vec<String> = (0..length)
            .map(|at| {
                if at % 4 == 0 {
                    self.expression(UINT, 0)
                } else {
                    format!("{}u", self.random.u32(..))
                }
            })
            .collect();
        let mut line = format!("{{ LONG(w, {length}) = {{ {} }}; ", components.join(", "));
        for _ in 0..self.random.u8(1..4) {
            let scalar = format!("(uint)({})", self.expression(UINT, 1));
            let value = match self.random.u8(..6) {
                0 => format!("AT(w) * AT(w) + {scalar}"),
                1 => format!("AT(w) >> (AT(w) ^ {scalar})"),
                2 => format!("min(AT(w), {scalar}) - ~AT(w)"),
                3 => format!("select(AT(w) < {scalar}, AT(w) % 7u, AT(w) / 3u)"),
                4 => format!("countbits(AT(w)) | {scalar} << 8u"),
                _ => format!("reversebits(AT(w)) ^ {scalar}"),
            };
            let index = self.expression(UINT, 0);
            line += &format!(
                "EACH({length}, AT(w) = {value};) w[(uint)({index}) % {length}u] += hash; "
            );
        }
        self.line(format!(
            "{line}for (uint at = 0; at < {length}; at++) hash = hash * 9u + w[at]; }}"
        ));
    }

    fn wave_operation(&mut self) {
        let (value, condition) = (self.expression(UINT, 1), self.condition(0));
        let signed = self.convert(&value, Number { is_signed: true, ..UINT });
        let operation = match self.random.u8(..7) {
            0 => format!("WaveActiveSum({value})"),
            1 => format!("WavePrefixSum({value})"),
            2 => format!("WaveReadLaneFirst({value})"),
            3 => format!("(uint)WaveActiveMin({signed})"),
            4 => format!("WaveActiveBallot({condition}).x"),
            5 => format!("WavePrefixCountBits({condition})"),
            _ => "(uint)WaveIsFirstLane()".into(),
        };
        self.line(format!("hash = hash * 3u + {operation};"));
    }
}
