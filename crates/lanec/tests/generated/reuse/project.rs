//! A project of a few headers and main files, which is edited at random between compilations.

use std::collections::BTreeMap;
use std::path::PathBuf;

use fastrand::Rng;
use lanec::Emit;

use crate::Job;
use crate::dialect::{Dialect, MACROS, Piece};

const HEADERS: usize = 4;
const MAINS: usize = 3;
const PIECES_PER_HEADER: usize = 28;

/// Text that changes no token, but moves those after it.
const FILLERS: [&str; 5] =
    ["", "\n\n", "// A comment.\n", "/* Another\n one. */ ", "#define NEVER_USED\n"];

/// What may stand before the first `#include` of a main file.
const PRELUDES: [&str; 10] = [
    "",
    "",
    "// A longer main file.\n\n",
    "#define UNREAD_TOO 1\n",
    "#undef SCALE\n#define SCALE 3\n",
    "#undef SCALE\n#define SCALE   (1 +   2)\n",
    "#define DETAILED\n",
    "#define LOW(x) ((x) & 0x7f)\n",
    "#pragma clang diagnostic ignored \"-Weverything\"\n",
    "#pragma clang diagnostic error \"-Wunused-comparison\"\n",
];

/// Mistakes of each stage of the compiler. One lasts for one compilation.
const MISTAKES: [&str; 9] = [
    "int broken(int a) { return a + ; }\n",
    "int broken(int a) { return undeclared; }\n",
    "int broken(int a) { return LOW(a, a); }\n",
    "struct Unfinished { int a; }\n",
    "}\n",
    "#error stop\n",
    "#if 1\n",
    "#include \"missing.h\"\n",
    "/* never closed\n",
];

/// A piece of a header, with the number that makes its names unique.
#[derive(Clone, Copy)]
struct Instance {
    piece: &'static Piece,
    number: usize,
    filler: &'static str,
    /// Which of the piece's alternative spellings it has.
    variant: usize,
}

impl Instance {
    fn spell(self, template: &str) -> String {
        let choice = self.piece.variants.get(self.variant % self.piece.variants.len().max(1));
        template.replace('$', choice.unwrap_or(&"")).replace('@', &self.number.to_string())
    }
}

struct Main {
    prelude: &'static str,
    /// It includes this many headers, each of which includes the one before it.
    headers: usize,
    includes_each: bool,
    /// Decides which pieces it uses.
    uses: u64,
}

pub(crate) struct Project {
    dialect: &'static Dialect,
    rng: Rng,
    headers: Vec<Vec<Instance>>,
    /// A header that has a copy, with other text, in an earlier include folder.
    shadow: Option<(usize, Vec<Instance>)>,
    mains: Vec<Main>,
    macros: Vec<(&'static str, &'static str)>,
    flags: &'static [&'static str],
}

impl Project {
    pub(crate) fn new(dialect: &'static Dialect, mut rng: Rng) -> Project {
        let mut instances = (0..).map(|number| new_instance(dialect, number, &mut rng));
        let headers =
            (0..HEADERS).map(|_| instances.by_ref().take(PIECES_PER_HEADER).collect()).collect();
        let mains = (0..MAINS).map(|_| new_main(&mut rng)).collect();
        Project { dialect, rng, headers, shadow: None, mains, macros: Vec::new(), flags: &[] }
    }

    /// Makes one edit, and gives a compilation of one main file.
    pub(crate) fn step(&mut self) -> Job {
        self.edit();
        let rng = &mut self.rng.fork();
        let mut files = BTreeMap::new();
        for (index, instances) in self.headers.iter().enumerate() {
            files.insert(format!("late/h{index}.h").into(), header_text(index, instances));
        }
        if let Some((index, instances)) = &self.shadow {
            files.insert(format!("early/h{index}.h").into(), header_text(*index, instances));
        }
        let index = rng.usize(..MAINS);
        let main = PathBuf::from(format!("main{index}.{}", self.dialect.extension));
        files.insert(main.clone(), self.main_text(&self.mains[index]));
        if rng.u8(..6) == 0 {
            let count = files.len();
            insert_mistake(files.values_mut().nth(rng.usize(..count)).unwrap(), rng);
        }

        let flags = self.flags.iter().chain(pick(self.dialect.passing_flags, rng)).copied();
        let mut options = (self.dialect.options)(flags.collect());
        for (name, body) in &self.macros {
            options = options.define(name, body);
        }
        let emit = if rng.u8(..12) == 0 { Emit::Preprocessed } else { Emit::Binary };
        let options = (options.include_folder("early").include_folder("late"))
            .define("UNREAD", &rng.u32(..2000).to_string())
            .emit(emit);
        Job { main, files, options }
    }

    fn edit(&mut self) {
        let rng = &mut self.rng;
        let header = rng.usize(..HEADERS);
        let instance = &mut self.headers[header][rng.usize(..PIECES_PER_HEADER)];
        match rng.u8(..20) {
            0 => *instance = new_instance(self.dialect, instance.number, rng),
            1 | 2 => instance.filler = pick(&FILLERS, rng),
            3..=5 => {
                self.headers[header].iter_mut().for_each(|it| it.variant += rng.usize(..4) / 3)
            }
            6..=8 => self.mains[rng.usize(..MAINS)] = new_main(rng),
            9 | 10 => self.macros = MACROS.into_iter().filter(|_| rng.u8(..6) == 0).collect(),
            11 => self.flags = pick(self.dialect.lasting_flags, rng),
            12 if self.shadow.is_some() => self.shadow = None,
            12 => {
                let other = |old: &Instance| Instance { variant: rng.usize(..8), ..*old };
                self.shadow = Some((header, self.headers[header].iter().map(other).collect()));
            }
            _ => {}
        }
    }

    fn main_text(&self, main: &Main) -> String {
        let mut text = main.prelude.to_owned();
        let first = if main.includes_each { 0 } else { main.headers - 1 };
        text.extend((first..main.headers).map(|index| format!("#include \"h{index}.h\"\n")));
        let mut rng = Rng::with_seed(main.uses);
        let mut sum = String::from("x");
        for instance in self.headers[..main.headers].iter().flatten().filter(|_| rng.u8(..5) == 0) {
            text += &instance.spell(instance.piece.in_main);
            sum += &format!("\n        + {}", instance.spell(instance.piece.value));
        }
        text + &self.dialect.entry_point.replace('$', &sum)
    }
}

fn pick<T: Copy>(choices: &[T], rng: &mut Rng) -> T {
    choices[rng.usize(..choices.len())]
}

fn new_instance(dialect: &'static Dialect, number: usize, rng: &mut Rng) -> Instance {
    let piece = rng.choice(dialect.pieces).unwrap();
    Instance { piece, number, filler: pick(&FILLERS, rng), variant: rng.usize(..8) }
}

fn new_main(rng: &mut Rng) -> Main {
    Main {
        prelude: pick(&PRELUDES, rng),
        headers: rng.usize(1..=HEADERS),
        includes_each: rng.bool(),
        uses: rng.u64(..),
    }
}

fn header_text(index: usize, instances: &[Instance]) -> String {
    let (mut text, end) = match index % 2 {
        0 => (format!("#ifndef H{index}\n#define H{index}\n"), "#endif\n"),
        _ => ("#pragma once\n".to_owned(), ""),
    };
    text += &match index {
        0 => "#ifndef SCALE\n#define SCALE 2\n#endif\n\
              #ifndef LOW\n#define LOW(x) ((x) & 0xff)\n#endif\n\
              #define JOIN(a, b) a##b\n#define NOTHING\n#define IS_ONE(x) x == 1\n"
            .to_owned(),
        // The letter case is wrong, so the search lists folders too.
        3 => "#include <H2.h>\n".to_owned(),
        _ => format!("#include <h{}.h>\n", index - 1),
    };
    text.extend(instances.iter().map(|it| it.filler.to_owned() + &it.spell(it.piece.in_header)));
    text + end
}

fn insert_mistake(text: &mut String, rng: &mut Rng) {
    let line_starts: Vec<usize> = text.match_indices('\n').map(|(at, _)| at + 1).collect();
    text.insert_str(pick(&line_starts, rng), pick(&MISTAKES, rng));
}
