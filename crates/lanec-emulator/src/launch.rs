//! Starts a kernel as the runtime and the command processor do:
//! <https://llvm.org/docs/AMDGPUUsage.html#initial-kernel-execution-state>.

use rmpv::Value;

use crate::memory::{garbage_bytes, number};
use crate::program::Shared;
use crate::wave::{EXEC, LANES, Status, Wave};
use crate::{Device, Program, Result, fault};

const DESCRIPTOR_BYTES: usize = 64;
/// What the runtime gives a kernel whose stack has no known bound.
const DYNAMIC_STACK_BYTES: usize = 16384;
const MOST_LDS_BYTES: usize = 65536;

#[derive(Clone, Debug)]
pub enum Argument {
    Bytes(Vec<u8>),
    /// The size of the LDS that a `local` pointer gets.
    Local(usize),
}

impl Argument {
    /// The address of a buffer, an image or a sampler.
    pub fn address(address: u64) -> Argument {
        Argument::Bytes(address.to_le_bytes().into())
    }
}

#[derive(Clone, Debug)]
pub struct Launch<'a> {
    pub kernel: &'a str,
    /// How many work-items there are along each of up to three axes.
    pub grid: &'a [u32],
    pub group: &'a [u32],
    pub offset: &'a [u32],
    pub arguments: &'a [Argument],
    /// The address of the buffer that `printf` writes to.
    pub print_buffer: u64,
    /// A kernel that runs more instructions than this has a fault.
    pub most_steps: u64,
}

impl<'a> Launch<'a> {
    pub fn new(
        kernel: &'a str,
        grid: &'a [u32],
        group: &'a [u32],
        arguments: &'a [Argument],
    ) -> Self {
        Launch { kernel, grid, group, offset: &[], arguments, print_buffer: 0, most_steps: 1 << 30 }
    }

    /// The grid's size and a group's size along an axis.
    fn sizes(&self, axis: usize) -> [u32; 2] {
        [self.grid, self.group].map(|sizes| sizes.get(axis).copied().unwrap_or(1))
    }

    fn hidden_argument(&self, kind: &str, dynamic_lds_bytes: usize) -> u64 {
        let (field, axis) = kind.rsplit_once('_').unwrap_or_default();
        let axis = ["x", "y", "z"].iter().position(|&name| name == axis).unwrap_or(0);
        let [items, group] = self.sizes(axis);
        match (kind, field) {
            ("hidden_grid_dims", _) => self.grid.len() as u64,
            ("hidden_dynamic_lds_size", _) => dynamic_lds_bytes as u64,
            ("hidden_printf_buffer", _) => self.print_buffer,
            (_, "hidden_block_count") => (items / group).into(),
            (_, "hidden_group_size") => group.into(),
            (_, "hidden_remainder") => (items % group).into(),
            (_, "hidden_global_offset") => self.offset.get(axis).map_or(0, |&first| first.into()),
            _ => 0,
        }
    }

    /// Gives the segment of arguments, and how much LDS a group needs in all.
    fn pack(&self, kernel: &Value, fixed_lds_bytes: usize) -> Result<(Vec<u8>, usize)> {
        let size = |value: &Value| value.as_u64().unwrap_or(0) as usize;
        // Only what the metadata lists is set, so code that reads any other field gets garbage.
        let mut segment =
            garbage_bytes(size(&kernel[".kernarg_segment_size"]).next_multiple_of(64));
        let mut given = self.arguments.iter();
        let mut lds_bytes = fixed_lds_bytes;
        for parameter in kernel[".args"].as_array().into_iter().flatten() {
            let slot = &mut segment[size(&parameter[".offset"])..][..size(&parameter[".size"])];
            let kind = parameter[".value_kind"].as_str().unwrap_or_default();
            if kind.starts_with("hidden_") {
                let value = self.hidden_argument(kind, lds_bytes - fixed_lds_bytes);
                slot.copy_from_slice(&value.to_le_bytes()[..slot.len()]);
                continue;
            }
            match (given.next(), kind == "dynamic_shared_pointer") {
                (Some(Argument::Bytes(bytes)), false) if bytes.len() == slot.len() => {
                    slot.copy_from_slice(bytes)
                }
                (Some(Argument::Local(count)), true) => {
                    let start =
                        lds_bytes.next_multiple_of(size(&parameter[".pointee_align"]).max(1));
                    slot.copy_from_slice(&(start as u32).to_le_bytes());
                    lds_bytes = start + count;
                }
                (other, _) => return fault(format_args!("{other:?} does not fit {parameter}")),
            }
        }
        match given.next() {
            Some(_) => fault("the kernel takes fewer arguments"),
            None if lds_bytes > MOST_LDS_BYTES => fault("a group has only 64 KiB of LDS"),
            None => Ok((segment, lds_bytes)),
        }
    }

    /// The AQL packet that asks for the dispatch.
    fn packet(&self) -> Vec<u8> {
        let mut packet = [2, self.grid.len() as u16].map(u16::to_le_bytes).concat();
        packet.extend((0..3).flat_map(|axis| (self.sizes(axis)[1] as u16).to_le_bytes()));
        packet.extend([0; 2]);
        packet.extend((0..3).flat_map(|axis| self.sizes(axis)[0].to_le_bytes()));
        packet.resize(64, 0);
        packet
    }
}

/// The fields of a kernel descriptor: <https://llvm.org/docs/AMDGPUUsage.html#kernel-descriptor>.
struct Descriptor {
    lds_bytes: usize,
    scratch_bytes: usize,
    entry: u64,
    first_resources: u32,
    second_resources: u32,
    properties: u32,
}

impl Descriptor {
    fn new(address: u64, bytes: &[u8]) -> Descriptor {
        let properties = number(&bytes[56..58]) as u32;
        let stack = if properties >> 11 & 1 == 1 { DYNAMIC_STACK_BYTES } else { 0 };
        Descriptor {
            lds_bytes: number(&bytes[0..4]) as usize,
            scratch_bytes: number(&bytes[4..8]) as usize + stack,
            entry: address.wrapping_add(number(&bytes[16..24])),
            first_resources: number(&bytes[48..52]) as u32,
            second_resources: number(&bytes[52..56]) as u32,
            properties,
        }
    }

    fn user_registers(&self, packet: u64, arguments: u64) -> Vec<u32> {
        // The segment buffer, the packet, the queue, the arguments, the dispatch ID, flat scratch
        // and the size of scratch, each with its number of registers.
        let offered = [
            (0, 4),
            (packet, 2),
            (0, 2),
            (arguments, 2),
            (0, 2),
            (0, 2),
            (self.scratch_bytes as u64, 1),
        ];
        let wanted = (0..).zip(offered).filter(|(bit, _)| self.properties >> bit & 1 == 1);
        let words =
            |value: u64, count| [value as u32, (value >> 32) as u32, 0, 0].into_iter().take(count);
        wanted.flat_map(|(_, (value, count))| words(value, count)).collect()
    }

    /// The wave whose first work-item has the index `first` in a group of this shape.
    fn wave(&self, user_registers: &[u32], group: [u32; 3], shape: [u32; 3], first: u32) -> Wave {
        let vector_registers = 8 * (self.first_resources as usize % 64 + 1);
        let mut wave = Wave::new(vector_registers, self.scratch_bytes.next_multiple_of(16));
        wave.counter = self.entry;
        wave.denormal_mode = self.first_resources >> 16 & 15;
        wave.scalars[..user_registers.len()].copy_from_slice(user_registers);
        let axes = (0..3).filter(|axis| self.second_resources >> (7 + axis) & 1 == 1);
        for (register, axis) in (self.second_resources as usize >> 1 & 31..).zip(axes) {
            wave.scalars[register] = group[axis];
        }
        let lanes = (shape.iter().product::<u32>() - first).min(LANES as u32);
        wave.scalars[EXEC..].copy_from_slice(&[u32::MAX >> (32 - lanes), 0]);
        let id_bits = 10 * ((self.second_resources >> 11 & 3) + 1);
        for (lane, index) in wave.active_lanes().zip(first..) {
            let [x, y, z] = position(index, shape);
            wave.vectors[0][lane] = (x | y << 10 | z << 20) % (1 << id_bits);
        }
        wave
    }
}

fn position(index: u32, shape: [u32; 3]) -> [u32; 3] {
    [index % shape[0], index / shape[0] % shape[1], index / shape[0] / shape[1]]
}

impl Device {
    /// Runs a kernel to its end, and gives how many instructions its waves executed.
    pub fn run(&mut self, program: &Program, launch: &Launch) -> Result<u64> {
        let kernel = program.kernel(launch.kernel)?;
        let symbol = kernel[".symbol"].as_str().and_then(|name| program.symbol(name));
        let Some(address) = symbol else { return fault("the kernel has no descriptor") };
        let descriptor =
            Descriptor::new(address, self.memory.bytes(address, DESCRIPTOR_BYTES, false)?);
        let group_items = launch.group.iter().product::<u32>();
        if descriptor.properties >> 10 & 1 == 0 {
            return fault("the emulator has only waves of 32 lanes");
        } else if Some(group_items.into()) > kernel[".max_flat_workgroup_size"].as_u64() {
            return fault(format_args!("the kernel does not allow groups of {group_items}"));
        }
        let (segment, lds_bytes) = launch.pack(kernel, descriptor.lds_bytes)?;
        let packet = self.memory.allocate(launch.packet(), false);
        let user_registers =
            descriptor.user_registers(packet, self.memory.allocate(segment, false));
        let sizes = [0, 1, 2].map(|axis| launch.sizes(axis));
        let counts = sizes.map(|[items, group]| items.div_ceil(group));
        let mut steps = 0;
        let outcome = (0..counts.iter().product()).try_for_each(|index| {
            let group = position(index, counts);
            let shape = [0, 1, 2].map(|axis| {
                let [items, whole] = sizes[axis];
                whole.min(items - group[axis] * whole)
            });
            let waves = (0..shape.iter().product()).step_by(LANES).map(|first| Wave {
                transcendentals: self.transcendentals,
                ..descriptor.wave(&user_registers, group, shape, first)
            });
            let waves = waves.collect();
            let shared = Shared {
                memory: &mut self.memory,
                lds: garbage_bytes(lds_bytes.next_multiple_of(16)),
            };
            steps += run_group(program, waves, shared, launch.most_steps - steps)?;
            Ok(())
        });
        self.memory.free_from(packet);
        outcome.map(|()| steps)
    }
}

/// Runs each wave up to its next barrier in turn, and gives how many steps all took.
fn run_group(
    program: &Program,
    mut waves: Vec<Wave>,
    mut shared: Shared,
    most: u64,
) -> Result<u64> {
    let mut steps = 0;
    while !waves.is_empty() {
        for wave in &mut waves {
            wave.status = Status::Running;
            while wave.status == Status::Running {
                steps += 1;
                if steps > most {
                    return fault("the kernel runs too long");
                }
                program.step(wave, &mut shared)?;
            }
        }
        waves.retain(|wave| wave.status != Status::Ended);
        // Waves run in reverse, so that code which relies on their order gives wrong values.
        waves.reverse();
    }
    Ok(steps)
}
