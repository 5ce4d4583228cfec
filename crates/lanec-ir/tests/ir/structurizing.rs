//! Random graphs, reducible or not, must compute the same flat as structured.

use cranelift_entity::SecondaryMap;
use lanec_ir::*;

struct Random(u64);

impl Random {
    fn below(&mut self, count: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % count
    }
}

fn block(index: usize) -> Block {
    Block::from_u32(index as u32)
}

fn successors(branch: &Branch) -> Vec<Block> {
    match branch {
        Branch::None => vec![],
        Branch::Jump(to) => vec![*to],
        Branch::If(then, otherwise) => vec![*then, *otherwise],
        Branch::Switch(cases, default) => {
            cases.iter().map(|case| case.1).chain([*default]).collect()
        }
    }
}

fn random_graph(random: &mut Random) -> FlatGraph {
    let count = 2 + random.below(12);
    let blocks = (0..count).map(|index| {
        let [a, b, c] = [(); 3].map(|()| block(1 + random.below(count - 1)));
        let branch = match random.below(8) {
            0 => Branch::None,
            1 => Branch::Jump(a),
            2 => Branch::Switch(vec![(0, a), (1, b), (2, a)], c),
            _ => Branch::If(a, b),
        };
        FlatBlock {
            parameters: (index > 0).then_some(Type::I32).into_iter().collect(),
            branch,
            ..FlatBlock::default()
        }
    });
    blocks.collect()
}

fn dominates(graph: &FlatGraph, dominator: Block, other: Block) -> bool {
    let (mut seen, mut pending) = (vec![dominator], vec![block(0)]);
    while let Some(next) = pending.pop() {
        if !seen.contains(&next) {
            seen.push(next);
            pending.extend(successors(&graph[next].branch));
        }
    }
    dominator != other && !seen[1..].contains(&other)
}

/// Each block hashes its parameter with the values of all the blocks that dominate it, and branches
/// on the hash.
struct Hashing<'g> {
    graph: &'g FlatGraph,
    seed: Value,
    hashes: SecondaryMap<Block, Option<Value>>,
}

impl FlatCode for Hashing<'_> {
    fn block(
        &mut self,
        builder: &mut Builder,
        block: Block,
        parameters: &[Value],
    ) -> Option<Value> {
        let mut hash =
            builder.binary_with(Op::Multiply, *parameters.first().unwrap_or(&self.seed), 69069);
        for dominator in self.graph.keys().filter(|&each| dominates(self.graph, each, block)) {
            hash = builder.binary(
                Op::Add,
                hash,
                self.hashes[dominator].expect("dominators come first"),
            );
        }
        hash = builder.binary_with(Op::Add, hash, block.as_u32().into());
        assert!(self.hashes[block].replace(hash).is_none(), "a block is made twice");
        let selector = builder.binary_with(Op::UnsignedShiftRight, hash, 30);
        let two = builder.i32(2);
        Some(match self.graph[block].branch {
            Branch::None => builder.emit(Op::Return, Type::VOID, &[hash]),
            Branch::If(..) => builder.compare(Op::UnsignedLess, selector, two),
            _ => selector,
        })
    }

    fn arguments(&mut self, _: &mut Builder, from: Block, _: Block) -> Values {
        self.hashes[from].into_iter().collect()
    }
}

fn run_flat(graph: &FlatGraph, mut hash: u32) -> Option<u32> {
    let (mut at, mut hashes) = (block(0), SecondaryMap::<Block, u32>::new());
    for _ in 0..40 {
        let dominators = graph.keys().filter(|&each| dominates(graph, each, at));
        hash =
            dominators.fold(hash.wrapping_mul(69069), |sum, each| sum.wrapping_add(hashes[each]));
        hash = hash.wrapping_add(at.as_u32());
        hashes[at] = hash;
        let targets = successors(&graph[at].branch);
        let Some(&next) = targets.get((hash >> 30) as usize * targets.len() / 4) else {
            return Some(hash);
        };
        at = next;
    }
    None
}

struct Interpreter<'f> {
    function: &'f Function,
    values: SecondaryMap<Value, u64>,
}

impl Interpreter<'_> {
    /// Gives the jump or return that leaves the region, with its operands.
    fn region(&mut self, region: Region, arguments: &[u64]) -> (Operation, Vec<u64>) {
        let function = self.function;
        self.set(&function[region].parameters, arguments);
        for &instruction in &function[region].instructions {
            let operation = function[instruction];
            let value = |&each: &Value| {
                function.scalar(each).map_or(self.values[each], |scalar| scalar.bits)
            };
            let operands: Vec<u64> = function.operands(instruction).iter().map(value).collect();
            if operation.op.has(Traits::TERMINATOR) {
                return (operation, operands);
            } else if let Some(fold) = operation.op.info().fold {
                let scalars: Vec<_> =
                    operands.iter().map(|&bits| Scalar::new(Type::I32, bits)).collect();
                self.values[instruction] = fold(&scalars, operation.ty).unwrap().bits;
                continue;
            }
            let (jump, results) = self.construct(operation, operands);
            if jump.op != Op::Exit || jump.construct() != operation.construct() {
                return (jump, results);
            }
            self.set(&function[operation.construct()].results, &results);
        }
        panic!("a region has no terminator")
    }

    fn construct(&mut self, operation: Operation, mut operands: Vec<u64>) -> (Operation, Vec<u64>) {
        let function = self.function;
        let regions = &self.function[operation.construct()].regions;
        let arm = match operation.op {
            Op::If => regions[usize::from(operands[0] == 0)],
            Op::Switch => *regions
                .iter()
                .find(|&&arm| function[arm].cases.contains(&operands[0]))
                .or(regions.last())
                .unwrap(),
            _ => regions[0],
        };
        loop {
            let (jump, values) = self.region(arm, &operands);
            if jump.op != Op::Continue || jump.construct() != operation.construct() {
                return (jump, values);
            }
            operands = self.region(regions[1], &values).1;
        }
    }

    fn set(&mut self, parameters: &[Value], arguments: &[u64]) {
        parameters
            .iter()
            .zip(arguments)
            .for_each(|(&parameter, &argument)| self.values[parameter] = argument);
    }
}

#[test]
fn random_graphs_compute_the_same_when_structured() {
    let mut random = Random(1);
    let mut compared = 0;
    for _ in 0..1500 {
        let graph = random_graph(&mut random);
        let mut module = Module::default();
        let mut builder = Builder::new(&mut module, Function::new("f".into(), Type::I32));
        let mut code = Hashing {
            graph: &graph,
            seed: builder.parameter(Type::I32),
            hashes: SecondaryMap::new(),
        };
        structurize(&mut builder, graph.clone(), &mut code).unwrap();
        let function = builder.finish();
        let id = module.functions.push(function);
        verify(&module).unwrap_or_else(|error| panic!("{error}\n{graph:?}\n{}", print(&module)));
        for seed in [(); 3].map(|()| random.below(1 << 31) as u32) {
            let Some(expected) = run_flat(&graph, seed) else { continue };
            let mut interpreter =
                Interpreter { function: &module.functions[id], values: SecondaryMap::new() };
            let (last, results) = interpreter.region(Region::BODY, &[seed.into()]);
            assert_eq!(
                (last.op, results),
                (Op::Return, vec![expected.into()]),
                "{graph:?}\n{}",
                print(&module)
            );
            compared += 1;
        }
    }
    assert!(compared > 1000);
}
