//! Seeded shaders that declare many buffers.

use std::fmt::Write;

use fastrand::Rng;

/// The declarations in each shader.
pub(crate) const DECLARATIONS: usize = 25;

/// Direct3D allows no larger element in a structured buffer.
const MOST_ELEMENT_BYTES: u32 = 2048;

pub(crate) struct Shader {
    pub(crate) text: String,
    pub(crate) flags: Vec<&'static str>,
}

/// The way to a scalar from a value, and the scalar's type.
type Probe = (String, &'static str);

struct Generator {
    random: Rng,
    /// `None` for DXIL.
    vulkan_layout: Option<&'static str>,
    has_16_bits: bool,
    /// Whether the buffers are byte-address buffers, whose layout only values can show.
    is_raw: bool,
    text: String,
    names: u32,
    /// At least the packed size of the members that the current declaration has so far.
    size: u32,
}

pub(crate) fn generate(seed: u64, vulkan_layout: Option<&'static str>, is_raw: bool) -> Shader {
    let (has_16_bits, is_row_major) = (seed & 1 != 0, seed & 2 != 0);
    let (random, text) = (Rng::with_seed(seed), "struct Empty {}; enum Choice { A, B };\n".into());
    let mut generator =
        Generator { random, vulkan_layout, has_16_bits, is_raw, text, names: 0, size: 0 };
    let body: String = (0..DECLARATIONS).map(|index| generator.declaration(index)).collect();
    let text = format!(
        "{}RWStructuredBuffer<uint> results : register(u0);
RWByteAddressBuffer bytes : register(u1);
[numthreads(1, 1, 1)] void main() {{\n{body}}}\n",
        generator.text
    );
    let flags = [
        Some("-Tcs_6_6"),
        has_16_bits.then_some("-enable-16bit-types"),
        is_row_major.then_some("-Zpr"),
        vulkan_layout.map(|_| "-fspv-target-env=vulkan1.3"),
        vulkan_layout.filter(|flag| !flag.is_empty()),
    ];
    Shader { text, flags: flags.into_iter().flatten().collect() }
}

impl Generator {
    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.random.usize(..choices.len())]
    }

    /// Only members whose names start with `m` are compared, since DXC's reflection gives no
    /// names to bit-fields, and lanec's leaves out what is empty.
    fn name(&mut self, prefix: char) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    /// Declares a buffer, and gives a statement that uses it.
    fn declaration(&mut self, index: usize) -> String {
        if self.is_raw {
            let (ty, probes) = if index < 2 { self.matrix() } else { self.structure(0) };
            let sum: String = probes.iter().filter_map(hashed).collect();
            return format!(
                "{{ {ty} v = bytes.Load<{ty}>(0); uint h = 0; uint l, u; {sum} results[{index}] = h; }}\n"
            );
        }
        self.size = 16;
        let (name, last) = (self.name('r'), self.name('m'));
        let choice = if index == 0 { 6 } else { self.random.usize(..6) };
        let (declaration, value) = if choice < 3 {
            let keyword = self.pick(&["cbuffer", "cbuffer", "cbuffer", "tbuffer"]);
            // DXC's reflection of a `tbuffer` in DXIL shows no members.
            let keyword = if self.vulkan_layout.is_some() { keyword } else { "cbuffer" };
            let placed = match self.random.u32(..5) {
                0 => format!("float2 {} : packoffset(c1.z);", self.name('m')),
                _ => String::new(),
            };
            let (members, _) = self.members(0, false);
            (format!("{keyword} {name} {{ {placed} {members} uint {last}; }}"), last)
        } else {
            let (ty, (members, _)) = (self.name('S'), self.members(0, true));
            let (buffer, step) = match choice {
                _ if choice == 3 || self.size > MOST_ELEMENT_BYTES => {
                    (format!("ConstantBuffer<{ty}>"), "")
                }
                6 if self.vulkan_layout.is_some() => (format!("[[vk::push_constant]] {ty}"), ""),
                _ => (format!("StructuredBuffer<{ty}>"), "[0]"),
            };
            let declaration = format!("struct {ty} {{ {members} uint {last}; }}; {buffer} {name};");
            (declaration, format!("{name}{step}.{last}"))
        };
        writeln!(self.text, "{declaration}").unwrap();
        format!("results[{index}] = {value};\n")
    }

    fn structure(&mut self, depth: u32) -> (String, Vec<Probe>) {
        let (base, mut probes) = match self.random.u32(..8) {
            0 if depth < 2 => self.structure(depth + 1),
            1 if !self.is_raw => ("Empty".into(), Vec::new()),
            _ => Default::default(),
        };
        let (name, (members, own)) = (self.name('S'), self.members(depth, true));
        let colon = if base.is_empty() { "" } else { ":" };
        writeln!(self.text, "struct {name} {colon} {base} {{ {members} }};").unwrap();
        probes.extend(own);
        (name, probes)
    }

    fn members(&mut self, depth: u32, are_fields: bool) -> (String, Vec<Probe>) {
        let (mut text, mut probes) = (String::new(), Vec::new());
        for position in 0..self.random.u32(1..6) {
            let before = self.size;
            self.size += 32;
            let (ty, inner) = match self.random.u32(..20) {
                // DXC never finishes a byte-address load of an empty member.
                0 if position > 0 && !self.is_raw => {
                    write!(text, "Empty {}; ", self.name('e')).unwrap();
                    // For Vulkan, DXC leaves the padding before it out of the struct's size, so
                    // later members of the struct would be overlapped.
                    if depth > 0 && self.vulkan_layout.is_some() {
                        break;
                    }
                    continue;
                }
                1 if are_fields => {
                    text += &self.bit_fields(&mut probes);
                    continue;
                }
                2 | 3 if depth < 2 => self.structure(depth + 1),
                4 => ("Choice".into(), Vec::new()),
                5..=10 => self.matrix(),
                _ => self.vector(),
            };
            // DXC's SPIR-V gives no stride to a matrix in an array of arrays.
            let most = if ty.contains('x') && self.vulkan_layout.is_some() { 1 } else { 2 };
            let dimensions = [0, 0, 0, 0, 0, 1, 1, most][self.random.usize(..8)];
            let lengths: Vec<u32> = (0..dimensions).map(|_| self.random.u32(1..4)).collect();
            self.size = before + (self.size - before) * lengths.iter().product::<u32>();
            let brackets = |less| lengths.iter().map(|n| format!("[{}]", n - less)).collect();
            let (name, [declared, last]): (_, [String; 2]) = (self.name('m'), [0, 1].map(brackets));
            write!(text, "{ty} {name}{declared}; ").unwrap();
            probes.extend(inner.into_iter().map(|(path, ty)| (format!(".{name}{last}{path}"), ty)));
        }
        (text, probes)
    }

    fn bit_fields(&mut self, probes: &mut Vec<Probe>) -> String {
        let fields = (0..self.random.u32(1..4)).map(|_| {
            let (ty, name) =
                (self.pick(&["uint", "uint", "int", "Choice", "uint64_t"]), self.name('b'));
            probes.push((format!(".{name}"), "uint"));
            format!("{ty} {name} : {}; ", self.random.u32(1..24))
        });
        fields.collect()
    }

    fn scalar(&mut self) -> &'static str {
        match self.random.u32(..10) {
            0..=3 => self.pick(&["float", "float", "int", "uint", "bool"]),
            4 | 5 => self.pick(&["double", "uint64_t", "int64_t"]),
            6 | 7 if self.has_16_bits => self.pick(&["half", "int16_t", "uint16_t"]),
            _ => self.pick(&["half", "min16float", "min16int", "min16uint"]),
        }
    }

    fn vector(&mut self) -> (String, Vec<Probe>) {
        let (scalar, length) = (self.scalar(), self.random.u32(..5));
        match length {
            0 | 1 => (scalar.into(), vec![(String::new(), scalar)]),
            _ => (format!("{scalar}{length}"), vec![(format!("[{}]", length - 1), scalar)]),
        }
    }

    fn matrix(&mut self) -> (String, Vec<Probe>) {
        let scalar = self.scalar();
        let is_float = scalar.contains("float") || matches!(scalar, "half" | "double");
        // For Vulkan, DXC takes other matrices only by rows. Under Direct3D's layout it lets the
        // next member overlap a matrix whose vectors are longer than a register.
        let order = match self.vulkan_layout {
            Some(_) if !is_float => "row_major ",
            _ => self.pick(&["", "row_major ", "column_major "]),
        };
        let is_wide = scalar == "double" || scalar.contains("64");
        let most = if is_wide && self.vulkan_layout == Some("-fvk-use-dx-layout") { 2 } else { 4 };
        let [rows, columns] = [(); 2].map(|()| self.random.u32(1..=most));
        self.size += 8 * rows * columns;
        let probe = format!("[{}][{}]", self.random.u32(..rows), self.random.u32(..columns));
        (format!("{order}{scalar}{rows}x{columns}"), vec![(probe, scalar)])
    }
}

/// A statement that adds a scalar's bits to `h`, unless its type hides where it was read.
fn hashed((path, ty): &Probe) -> Option<String> {
    Some(match *ty {
        "bool" | "min16float" | "min16int" | "min16uint" => return None,
        "double" => format!("asuint(v{path}, l, u); h = h * 31 + l; "),
        "float" | "half" => format!("h = h * 31 + asuint(float(v{path})); "),
        _ => format!("h = h * 31 + uint(v{path}); "),
    })
}
