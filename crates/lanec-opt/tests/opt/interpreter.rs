//! Runs a module's entry point on one wave, with the lanes in step.

use std::collections::HashMap;

use cranelift_entity::SecondaryMap;
use lanec_ir::*;

pub(crate) const LANES: usize = 4;
pub(crate) const BUFFER_BYTES: usize = 32 * LANES;
/// What undefined values and fresh locals are made of.
const GARBAGE: u64 = 0xa5a5_a5a5_a5a5_a5a5;

/// The bits of each scalar within a value. A pointer or handle is an object's number above a 32-bit
/// offset.
type Bits = Vec<u64>;
type Lanes = Vec<usize>;

/// Gives the final bytes of every global that the lanes share, by name. Resources whose names start
/// with the same letter are the same memory.
pub(crate) fn run(module: &Module) -> Vec<(String, Vec<u8>)> {
    let mut machine = Machine { module, objects: Vec::new(), globals: HashMap::new() };
    for (global, data) in &module.globals {
        (0..LANES).for_each(|lane| _ = machine.global(global, lane, 0));
        if let GlobalKind::Resource(resource) = &data.kind
            && let ResourceCount::Array(count) = resource.count
        {
            (0..count).for_each(|index| _ = machine.global(global, 0, index.into()));
        }
    }
    machine.call(module.entry_points[0].function, &(0..LANES).collect(), &[]);
    let shared = machine.globals.iter().filter(|(name, _)| !name.starts_with("lane "));
    let mut memory: Vec<_> = shared
        .map(|(name, &at)| (name.clone(), machine.objects[(at >> 32) as usize].clone()))
        .collect();
    memory.sort();
    memory
}

struct Machine<'m> {
    module: &'m Module,
    objects: Vec<Vec<u8>>,
    globals: HashMap<String, u64>,
}

struct Frame<'m> {
    function: &'m Function,
    values: SecondaryMap<Value, [Bits; LANES]>,
    /// For each lane that has jumped and not yet landed, the jump and its operands.
    jumps: [Option<(Operation, Vec<Bits>)>; LANES],
}

impl Frame<'_> {
    /// Takes in the lanes that have made a jump to a construct.
    fn land(&mut self, op: Op, construct: Construct, parameters: &[Value]) -> Lanes {
        let mut lanes = Lanes::new();
        for lane in 0..LANES {
            if let Some((_, operands)) =
                self.jumps[lane].take_if(|jump| jump.0.op == op && jump.0.construct() == construct)
            {
                parameters
                    .iter()
                    .zip(operands)
                    .for_each(|(&parameter, bits)| self.values[parameter][lane] = bits);
                lanes.push(lane);
            }
        }
        lanes
    }
}

impl<'m> Machine<'m> {
    fn size(&self, ty: Type) -> usize {
        match &self.module.types[ty] {
            TypeData::Struct(fields) if let Some(size) = fields.size => size as usize,
            _ if let Some(count) = self.module.types.part_count(ty) => {
                (0..count).map(|at| self.size(self.part(ty, at))).sum()
            }
            _ if ty.is_scalar() => ty.bits().div_ceil(8) as usize,
            _ => 8,
        }
    }

    fn part(&self, ty: Type, index: u32) -> Type {
        self.module.types.part(ty, index).unwrap()
    }

    fn offset(&self, ty: Type, index: u32) -> usize {
        match &self.module.types[ty] {
            TypeData::Struct(fields) if fields.size.is_some() => {
                fields.members[index as usize].offset as usize
            }
            _ => (0..index).map(|at| self.size(self.part(ty, at))).sum(),
        }
    }

    /// The offset and type of each scalar within a type.
    fn scalars(&self, ty: Type) -> Vec<(usize, Type)> {
        let Some(count) = self.module.types.part_count(ty) else { return vec![(0, ty)] };
        let within = |at| {
            self.scalars(self.part(ty, at))
                .into_iter()
                .map(move |it| (self.offset(ty, at) + it.0, it.1))
        };
        (0..count).flat_map(within).collect()
    }

    fn span_of_part(&self, ty: Type, index: u32) -> std::ops::Range<usize> {
        let start = (0..index).map(|at| self.scalars(self.part(ty, at)).len()).sum();
        start..start + self.scalars(self.part(ty, index)).len()
    }

    fn allocate(&mut self, bytes: Vec<u8>) -> u64 {
        self.objects.push(bytes);
        (self.objects.len() as u64 - 1) << 32
    }

    fn bytes(&mut self, pointer: u64, count: usize) -> &mut [u8] {
        &mut self.objects[(pointer >> 32) as usize][pointer as u32 as usize..][..count]
    }

    fn load(&mut self, pointer: u64, ty: Type) -> Bits {
        let scalars = self.scalars(ty);
        let read = |(offset, scalar): (usize, Type)| {
            let size = self.size(scalar);
            self.bytes(pointer + offset as u64, size)
                .iter()
                .rfold(0, |bits, &byte| bits << 8 | u64::from(byte))
        };
        scalars.into_iter().map(read).collect()
    }

    fn store(&mut self, pointer: u64, ty: Type, value: &Bits) {
        for ((offset, scalar), bits) in self.scalars(ty).into_iter().zip(value) {
            let size = self.size(scalar);
            self.bytes(pointer + offset as u64, size).copy_from_slice(&bits.to_le_bytes()[..size]);
        }
    }

    fn filled(&self, ty: Type, bits: u64) -> Bits {
        self.scalars(ty)
            .iter()
            .map(|it| if it.1.is_scalar() { Scalar::new(it.1, bits).bits } else { bits })
            .collect()
    }

    fn constant(&self, ty: Type, constant: &Constant) -> Bits {
        match constant {
            Constant::Scalar(bits) => vec![*bits],
            Constant::Composite(parts) => parts
                .iter()
                .zip(0..)
                .flat_map(|(it, at)| self.constant(self.part(ty, at), it))
                .collect(),
            Constant::Zero => self.filled(ty, 0),
            _ => self.filled(ty, GARBAGE),
        }
    }

    fn global(&mut self, global: Global, lane: usize, index: u64) -> u64 {
        let data = &self.module.globals[global];
        let name = match data.kind {
            GlobalKind::Variable { space: AddressSpace::Private, .. } => {
                format!("lane {lane} {global}")
            }
            GlobalKind::Resource(_) => format!("{}{index}", &data.name[..1]),
            _ => data.name.clone(),
        };
        if !self.globals.contains_key(&name) {
            let size = if let GlobalKind::Resource(_) = data.kind {
                BUFFER_BYTES
            } else {
                self.size(data.ty)
            };
            let pointer =
                self.allocate((0..size).map(|at| (at * 37 + index as usize) as u8).collect());
            if let GlobalKind::Variable { initializer: Some(constant), .. } = &data.kind {
                self.store(pointer, data.ty, &self.constant(data.ty, constant));
            }
            self.globals.insert(name.clone(), pointer);
        }
        self.globals[&name]
    }

    fn get(&mut self, frame: &Frame, value: Value, lane: usize) -> Bits {
        let operation = &frame.function[value];
        match operation.op {
            Op::Scalar => vec![operation.bits()],
            Op::Composite => self.operands(frame, value, lane).concat(),
            Op::Zero => self.filled(operation.ty, 0),
            Op::Undefined => self.filled(operation.ty, GARBAGE),
            Op::Address => vec![self.global(operation.global(), lane, 0)],
            _ => frame.values[value][lane].clone(),
        }
    }

    fn operands(&mut self, frame: &Frame, instruction: Value, lane: usize) -> Vec<Bits> {
        frame
            .function
            .operands(instruction)
            .iter()
            .map(|&operand| self.get(frame, operand, lane))
            .collect()
    }

    /// Takes and gives values for each of `lanes`.
    fn call(&mut self, callee: FunctionId, lanes: &Lanes, arguments: &[Vec<Bits>]) -> Vec<Bits> {
        let function = &self.module.functions[callee];
        let mut frame = Frame { function, values: SecondaryMap::new(), jumps: Default::default() };
        for (&lane, arguments) in lanes.iter().zip(arguments) {
            function
                .parameters()
                .iter()
                .zip(arguments)
                .for_each(|(&it, bits)| frame.values[it][lane] = bits.clone());
        }
        self.region(&mut frame, Region::BODY, lanes.clone());
        lanes.iter().map(|&lane| frame.jumps[lane].take().unwrap().1.concat()).collect()
    }

    fn region(&mut self, frame: &mut Frame<'m>, region: Region, mut lanes: Lanes) {
        let function = frame.function;
        for &instruction in &function[region].instructions {
            if lanes.is_empty() {
                return;
            }
            let operation = function[instruction];
            assert_ne!(operation.op, Op::Unreachable);
            let operands: Vec<_> =
                lanes.iter().map(|&lane| self.operands(frame, instruction, lane)).collect();
            let results = match operation.op {
                op if op.has(Traits::TERMINATOR) => {
                    return lanes
                        .into_iter()
                        .zip(operands)
                        .for_each(|(lane, it)| frame.jumps[lane] = Some((operation, it)));
                }
                op if op.has(Traits::CONSTRUCT) => {
                    lanes = self.construct(frame, operation, &lanes, operands);
                    continue;
                }
                Op::Call => self.call(operation.callee(), &lanes, &operands),
                Op::Barrier => Vec::new(),
                // A sum that also tells which lanes took part.
                Op::WaveReduce => {
                    let sum = lanes
                        .iter()
                        .zip(&operands)
                        .map(|(lane, it)| it[0][0] + (1 << (8 * lane)))
                        .sum();
                    vec![vec![Scalar::new(operation.ty, sum).bits]; lanes.len()]
                }
                _ => lanes
                    .iter()
                    .zip(&operands)
                    .map(|(&lane, it)| self.evaluate(function, instruction, it, lane))
                    .collect(),
            };
            lanes
                .iter()
                .zip(results)
                .for_each(|(&lane, bits)| frame.values[instruction][lane] = bits);
        }
    }

    fn construct(
        &mut self,
        frame: &mut Frame<'m>,
        operation: Operation,
        lanes: &Lanes,
        operands: Vec<Vec<Bits>>,
    ) -> Lanes {
        let function = frame.function;
        let construct = operation.construct();
        let regions = &function[construct].regions;
        if operation.op == Op::Loop {
            let repeat = Operation { op: Op::Repeat, ..operation };
            lanes
                .iter()
                .zip(operands)
                .for_each(|(&lane, initial)| frame.jumps[lane] = Some((repeat, initial)));
            for iteration in 0.. {
                assert!(iteration < 1000, "a loop does not end");
                let entering = frame.land(Op::Repeat, construct, &function[regions[0]].parameters);
                if entering.is_empty() {
                    break;
                }
                self.region(frame, regions[0], entering);
                let continuing =
                    frame.land(Op::Continue, construct, &function[regions[1]].parameters);
                self.region(frame, regions[1], continuing);
            }
        } else {
            let arm = |operands: &[Bits]| match operation.op {
                Op::If => usize::from(operands[0][0] == 0),
                _ => regions
                    .iter()
                    .position(|&it| function[it].cases.iter().any(|&case| case == operands[0][0]))
                    .unwrap_or(regions.len() - 1),
            };
            for (index, &region) in regions.iter().enumerate() {
                let taking =
                    lanes.iter().zip(&operands).filter(|it| arm(it.1) == index).map(|it| *it.0);
                self.region(frame, region, taking.collect());
            }
        }
        frame.land(Op::Exit, construct, &function[construct].results)
    }

    fn evaluate(
        &mut self,
        function: &Function,
        instruction: Value,
        operands: &[Bits],
        lane: usize,
    ) -> Bits {
        let operation = function[instruction];
        let ty = operation.ty;
        let types: Vec<Type> =
            function.operands(instruction).iter().map(|&operand| function[operand].ty).collect();
        let word = |at: usize| operands[at][0];
        let step = |size: usize| {
            vec![word(0).wrapping_add_signed(Scalar::new(types[1], word(1)).signed() * size as i64)]
        };
        match operation.op {
            Op::Builtin => vec![lane as u64],
            Op::Construct => operands.concat(),
            Op::Extract => operands[0][self.span_of_part(types[0], operation.index())].to_vec(),
            Op::Insert => {
                let mut whole = operands[0].clone();
                whole[self.span_of_part(ty, operation.index())].copy_from_slice(&operands[1]);
                whole
            }
            Op::Swizzle => (0..self.module.types.components(ty))
                .map(|at| operands[0][usize::from(operation.components().get(at))])
                .collect(),
            Op::Select => operands[0]
                .iter()
                .enumerate()
                .map(|(at, &truth)| operands[2 - truth as usize][at])
                .collect(),
            Op::Precise | Op::SpaceCast | Op::PointerToInt | Op::IntToPointer | Op::Contents => {
                operands[0].clone()
            }
            Op::Bitcast => {
                let scratch = self.allocate(vec![0; self.size(ty)]);
                self.store(scratch, types[0], &operands[0]);
                self.load(scratch, ty)
            }
            Op::Local => {
                vec![self.allocate(vec![GARBAGE as u8; self.size(operation.accessed_type())])]
            }
            Op::Resource => vec![self.global(
                operation.global(),
                lane,
                operands.first().map_or(0, |index| index[0]),
            )],
            Op::Member => {
                vec![word(0) + self.offset(operation.accessed_type(), operation.member()) as u64]
            }
            Op::Element => step(self.size(self.part(operation.accessed_type(), 0))),
            Op::Offset => step(self.size(operation.accessed_type())),
            Op::ByteAddress => step(1),
            Op::Load => self.load(word(0), ty),
            Op::Store => {
                self.store(word(0), types[1], &operands[1]);
                Bits::new()
            }
            Op::Atomic => {
                let old = self.load(word(0), ty);
                self.store(word(0), ty, &vec![old[0] + word(1)]);
                old
            }
            Op::CopyBytes => {
                let bytes = self.bytes(word(1), word(2) as usize).to_vec();
                self.bytes(word(0), bytes.len()).copy_from_slice(&bytes);
                Bits::new()
            }
            op => {
                let all_types = &self.module.types;
                let rule = op.info().fold.unwrap_or_else(|| panic!("cannot run {op:?}"));
                let in_lane = |at: usize| {
                    let arguments = operands
                        .iter()
                        .zip(&types)
                        .map(|(bits, &ty)| Scalar::new(all_types.component_type(ty), bits[at]));
                    rule(&arguments.collect::<Vec<_>>(), all_types.component_type(ty))
                        .expect("the operation is defined")
                        .bits
                };
                (0..operands[0].len()).map(in_lane).collect()
            }
        }
    }
}
