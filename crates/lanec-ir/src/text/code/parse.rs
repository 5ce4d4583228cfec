//! Parses code exactly as it is written.

use lanec_source::Span;
use rustc_hash::FxHashMap;

use crate::text::Parser;
use crate::text::parser::Parsed;
use crate::*;

pub(in crate::text) fn parse(parser: &mut Parser, function: Function) -> Parsed<Function> {
    let (values, labels, floating) = Default::default();
    let mut code = CodeParser { function, values, labels, floating };
    let parameters = parser.expect("(")?.list(")", |parser| code.definition(parser))?;
    code.function[Region::BODY].parameters = code.parameters(parameters, Region::BODY);
    code.function.result = parser.expect("-")?.expect(">")?.parse()?;
    code.function.linkage = parser.parse_after("linkage")?.unwrap_or_default();
    code.function.inline = parser.parse_after("inline")?;
    code.function.passing = parser.parse_after("passing")?.unwrap_or_default();
    code.region(parser, Region::BODY)?;
    Ok(code.function)
}

struct CodeParser<'t> {
    function: Function,
    values: FxHashMap<&'t str, Value>,
    labels: FxHashMap<&'t str, Construct>,
    floating: FxHashMap<(Op, Type, [u32; 2], Vec<Value>), Value>,
}

/// A name with its type, flags and facts.
type Definition<'t> = (&'t str, Operation);

impl<'t> CodeParser<'t> {
    fn definition(&mut self, parser: &mut Parser<'t>) -> Parsed<Definition<'t>> {
        let name =
            parser.word_as("a value's name", |word| word.starts_with('%').then_some(word))?;
        let mut operation = Operation::new(Op::Parameter, parser.expect(":")?.parse()?);
        flags_and_facts(parser, &mut operation)?;
        Ok((name, operation))
    }

    fn parameters(&mut self, definitions: Vec<Definition<'t>>, region: Region) -> Values {
        let parameters = definitions.into_iter().map(|(name, operation)| {
            let parameter = self.function.create(operation, &[], region, Span::NONE);
            self.values.insert(name, parameter);
            parameter
        });
        parameters.collect()
    }

    fn region(&mut self, parser: &mut Parser<'t>, region: Region) -> Parsed<()> {
        parser.expect("{")?;
        while !parser.eat("}") {
            parser.nested(|parser| self.instruction(parser, region))?;
        }
        Ok(())
    }

    fn instruction(&mut self, parser: &mut Parser<'t>, region: Region) -> Parsed<()> {
        let has_results = parser.peek().starts_with('%');
        let results = if has_results {
            parser.list("=", |parser| self.definition(parser))?
        } else {
            Vec::new()
        };
        let is_placed = |op: &Op| !op.has(Traits::FLOATING) && *op != Op::Parameter;
        let op = parser.word_as("an operation", |word| Op::from_name(word).filter(is_placed))?;
        let is_construct = op.has(Traits::CONSTRUCT);
        let mut operation = match results[..] {
            [(_, result)] if !is_construct => Operation { op, ..result },
            [_, ..] if !is_construct => return parser.fail("only a construct has several results"),
            _ => Operation::new(op, Type::VOID),
        };
        self.immediates(parser, &mut operation)?;
        let mut operands = Vec::new();
        let has_operands =
            !parser.at_line_end() && !matches!(parser.peek(), "[" | "{" | "}" | "(" | "facts");
        while has_operands && (operands.is_empty() || parser.eat(",")) {
            operands.push(self.operand(parser)?);
        }
        flags_and_facts(parser, &mut operation)?;
        let instruction = self.function.create(operation, &operands, region, Span::NONE);
        self.function[region].instructions.push(instruction);
        if !is_construct {
            self.values.extend(results.first().map(|result| (result.0, instruction)));
            return Ok(());
        }
        while matches!(parser.peek(), "{" | "(" | "case") {
            let cases = parser.parse_after("case")?.unwrap_or_default();
            let inner = self.function.regions.push(RegionData { cases, ..RegionData::default() });
            self.function[operation.construct()].regions.push(inner);
            if parser.eat("(") {
                let parameters = parser.list(")", |parser| self.definition(parser))?;
                self.function[inner].parameters = self.parameters(parameters, inner);
            }
            self.region(parser, inner)?;
        }
        self.function[operation.construct()].results = self.parameters(results, region);
        Ok(())
    }

    fn immediates(&mut self, parser: &mut Parser<'t>, operation: &mut Operation) -> Parsed<()> {
        for (index, kind) in operation.op.info().fields.iter().map(|field| field.kind()).enumerate()
        {
            let opener = if index == 0 { "<" } else { "," };
            if matches!(kind, Immediate::Number | Immediate::Hint) && parser.peek() != opener {
                return if index == 0 { Ok(()) } else { parser.expect(">").map(drop) };
            }
            parser.expect(opener)?;
            operation.immediates.0[index] = match kind {
                Immediate::Number | Immediate::Bits => parser.parse()?,
                Immediate::Components => {
                    *operation =
                        operation.with_bits(ComponentList::new(&parser.parse::<Vec<u8>>()?).0);
                    continue;
                }
                Immediate::Type => parser.parse::<Type>()?.as_u32(),
                Immediate::Global => parser.parse::<Global>()?.as_u32(),
                Immediate::Function => parser.parse::<FunctionId>()?.as_u32(),
                Immediate::Construct if operation.op.is_jump() => {
                    parser.word_as("a construct's label", |word| self.labels.get(word))?.as_u32()
                }
                Immediate::Construct => {
                    let construct = self.function.constructs.push(ConstructData::default());
                    self.labels.insert(parser.next(), construct);
                    construct.as_u32()
                }
                Immediate::Hint if parser.eat("UnrollBy") => {
                    let count = parser.expect("(")?.parse()?;
                    parser.expect(")").map(|_| Hint::UnrollBy(count).to_bits())?
                }
                Immediate::Hint => {
                    let named =
                        |word| Hint::PLAIN.into_iter().find(|hint| format!("{hint:?}") == word);
                    parser.word_as("a hint", named)?.to_bits()
                }
                Immediate::ImageMask => {
                    let bits = parser
                        .expect("[")?
                        .list("]", |parser| index_in(parser, ImageOperands::NAMES))?;
                    bits.into_iter().fold(0, |mask, bit| mask | 1 << bit)
                }
                Immediate::Named(names) => index_in(parser, names)?,
            };
        }
        if operation.op.info().fields.is_empty() { Ok(()) } else { parser.expect(">").map(drop) }
    }

    fn operand(&mut self, parser: &mut Parser<'t>) -> Parsed<Value> {
        let word = parser.peek();
        if word.starts_with('%') {
            return parser.take("a value defined before", self.values.get(word).copied());
        }
        let mut parts = Vec::new();
        let operation = if word.starts_with('@') {
            let global: Global = parser.parse()?;
            match parser.module.globals[global].kind.space() {
                Some(space) => Operation::new(Op::Address, parser.module.types.pointer(space)),
                None => Operation::new(Op::Specialized, parser.module.globals[global].ty),
            }
            .with_global(global)
        } else if let Ok(truth) = word.parse::<bool>() {
            parser.take("", Some(Operation::new(Op::Scalar, Type::BOOL).with_bits(truth.into())))?
        } else {
            if parser.next() == "<" {
                parts = parser.list(">", |parser| self.operand(parser))?;
            }
            let ty = parser.expect(":")?.parse()?;
            match (word, scalar_bits(word, ty)) {
                ("<", _) => Operation::new(Op::Composite, ty),
                ("zero", _) => Operation::new(Op::Zero, ty),
                ("undefined", _) => Operation::new(Op::Undefined, ty),
                (_, Some(bits)) => Operation::new(Op::Scalar, ty).with_bits(bits),
                _ => return parser.fail(format!("`{word}` is not a constant of that type")),
            }
        };
        let entry =
            self.floating.entry((operation.op, operation.ty, operation.immediates.0, parts));
        Ok(*entry.or_insert_with_key(|key| {
            self.function.create(operation, &key.3, Region::BODY, Span::NONE)
        }))
    }
}

fn scalar_bits(word: &str, ty: Type) -> Option<u64> {
    let scalar = match word.strip_prefix("0x") {
        _ if !ty.is_scalar() => return None,
        Some(digits) => Scalar::new(ty, u64::from_str_radix(digits, 16).ok()?),
        None if ty == Type::F32 => Scalar::from_float(ty, word.parse::<f32>().ok()?.into()),
        None if ty.is_float() => Scalar::from_float(ty, word.parse().ok()?),
        None => Scalar::new(ty, word.parse::<i128>().ok()? as u64),
    };
    Some(scalar.bits)
}

fn index_in(parser: &mut Parser, names: &[&str]) -> Parsed<u32> {
    let position = |word| names.iter().position(|name| *name == word).map(|index| index as u32);
    parser.word_as(&format!("one of {}", names.join(", ")), position)
}

fn flags_and_facts(parser: &mut Parser, operation: &mut Operation) -> Parsed<()> {
    if parser.eat("[") {
        operation
            .flags
            .extend(parser.list("]", |parser| parser.word_as("a flag", Flags::from_name))?);
    }
    if let Some(facts) = parser.parse_after("facts")? {
        operation.facts = parser.module.intern_facts(facts);
    }
    Ok(())
}
