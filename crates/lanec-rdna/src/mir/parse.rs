//! Reads the text form, for the tests. Text that is wrong panics.

use cranelift_entity::EntityRef;

use super::print::BANK_LETTERS;
use super::*;

pub(crate) fn parse(text: &str) -> Function {
    let mut function = Function { is_kernel: true, ..Function::default() };
    for line in text.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let (head, list) = line.split_once('(').unwrap_or((line, ""));
        let listed = operands(&mut function, list.trim_end_matches([')', ':']));
        let words: Vec<&str> = head.split_whitespace().collect();
        if line.ends_with(':') {
            function.blocks.push(Block { parameters: listed, ..Block::default() });
        } else if let Some(ending) = ending(&words) {
            let block = function.blocks.values_mut().last().unwrap();
            block.lane_targets = match words.iter().position(|&word| word == "lanes") {
                Some(at) => words[at + 1..].iter().map(|word| block_id(word)).collect(),
                None => ending.targets().into(),
            };
            block.ending = ending;
            block.arguments = listed;
        } else {
            let instruction = instruction(&mut function, line);
            function.blocks.values_mut().last().unwrap().instructions.push(instruction);
        }
    }
    function
}

fn block_id(word: &str) -> BlockId {
    BlockId::new(word[1..].parse().unwrap())
}

fn ending(words: &[&str]) -> Option<Ending> {
    let test = match words[0] {
        "jump" => return Some(Ending::Jump(block_id(words[1]))),
        "if_scc" => Test::Scc,
        "if_no_lane" => Test::NoLaneIsActive,
        _ => return None,
    };
    Some(Ending::Branch(test, [block_id(words[1]), block_id(words[2])]))
}

fn instruction(function: &mut Function, line: &str) -> Instruction {
    let (results, rest) = line.split_once(" = ").unwrap_or(("", line));
    let mut words = rest.split_whitespace();
    let name = words.next().unwrap();
    let opcode = Opcode::named(name).expect(name);
    let mut instruction = Instruction::control(opcode, 0);
    let mut sources = Vec::new();
    for word in words {
        match (word.strip_prefix('#'), Modifiers::from_name(&word.to_uppercase())) {
            (Some(immediate), _) => instruction.immediate = immediate.parse().unwrap(),
            (_, Some(modifier)) => instruction.modifiers |= modifier,
            _ => sources.push(word),
        }
    }
    let results = operands(function, results);
    instruction.rebuild(opcode, &results, &operands(function, &sources.join(" ")));
    instruction
}

fn operands(function: &mut Function, list: &str) -> Vec<Operand> {
    let mut all = Vec::new();
    for group in list.split(',') {
        let words = group.trim().trim_matches(['[', ']']).split_whitespace();
        all.extend(tuple(&words.map(|word| operand(function, word)).collect::<Vec<_>>()));
    }
    all
}

fn operand(function: &mut Function, text: &str) -> Operand {
    let mut marks = Marks::empty();
    marks.set(Marks::NEGATED, text.starts_with('-'));
    marks.set(Marks::ABSOLUTE, text.contains('|'));
    marks.set(Marks::LAST_USE, text.ends_with('!'));
    let text = text.trim_matches(['-', '|', '!']);
    let word = match text.as_bytes() {
        [b'%', ..] => Word::Temp(temp(function, &text[1..])),
        [b'$', ..] => Word::Symbol(text[1..].parse().unwrap()),
        [b'_'] => Word::Undefined,
        [b'0', b'x', ..] => Word::Constant(u32::from_str_radix(&text[2..], 16).unwrap()),
        [b'0'..=b'9', ..] => Word::Constant(text.parse().unwrap()),
        _ => Word::Register(register(text)),
    };
    Operand { word, marks }
}

fn temp(function: &mut Function, text: &str) -> Temp {
    let (name, fixed) = text.split_once('@').map_or((text, None), |(name, at)| (name, Some(at)));
    let temp = Temp::new(name[1..].parse().unwrap());
    while !function.temps.is_valid(temp) {
        function.new_temp(Bank::Scalar);
    }
    let bank = BANK_LETTERS.iter().find(|(_, letter)| name.starts_with(*letter));
    function.temps[temp] = TempData {
        is_accumulator: bank.is_none(),
        fixed: fixed.map(register),
        ..bank.map_or(Bank::Scalar, |(bank, _)| *bank).into()
    };
    temp
}

fn register(name: &str) -> Register {
    match Register::NAMED.iter().find(|(_, known)| *known == name) {
        Some(&(register, _)) => register,
        None if name.starts_with('v') => Register::vector(name[1..].parse().unwrap()),
        None => Register::scalar(name[1..].parse().expect(name)),
    }
}
