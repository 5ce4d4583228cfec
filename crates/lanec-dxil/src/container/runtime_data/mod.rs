//! The part RDAT, in which a library lists its resources and its functions for the runtime's linker.
//!
//! The validator makes it again and compares the bytes, so everything is added in DXC's order.

mod stages;
mod tables;

use lanec_ir::{Access, Stage};

use self::tables::Tables;
pub(crate) use self::tables::{NOTHING, Part};
use super::version_word;
use crate::features::Features;
use crate::llvm::Val;
use crate::mangling;
use crate::operations::{LIBRARY_KIND, Stages, shader_kind};
use crate::program::Program;
use crate::select::Needs;
use crate::shader::Shader;
use crate::subobjects::{Field, Subobject};

pub(super) fn write(program: &Program) -> Vec<u8> {
    let mut tables = Tables::default();
    tables.string("");
    add_resources(&mut tables, program);
    let name_of = |address: Val| program.code.function(address).name.as_str();
    for import in program.routines.values().filter(|routine| routine.needs.is_none()) {
        tables.string(name_of(import.address));
    }
    for routine in program.routines.values() {
        if let Some(needs) = &routine.needs {
            add_function(&mut tables, program, name_of(routine.address), needs, None);
        }
    }
    for shader in &program.shaders {
        for (position, (needs, &address)) in shader.all_needs().zip(&shader.functions).enumerate() {
            add_function(
                &mut tables,
                program,
                name_of(address),
                needs,
                Some((shader, position == 0)),
            );
        }
    }
    program.subobjects.iter().for_each(|subobject| add_subobject(&mut tables, subobject));
    tables.finish()
}

fn add_resources<'a>(tables: &mut Tables<'a>, program: &'a Program) {
    for resource in &program.bindings.resources {
        let shape = resource.shape;
        // The fourth bit is for dynamic indexing, which DXC never sets.
        let traits = [
            resource.is_coherent,
            resource.has_counter,
            shape.access == Access::RasterizerOrdered,
            false,
            resource.has_64_bit_atomics,
        ];
        let flags =
            (0..).zip(traits).fold(0, |flags, (bit, holds)| flags | u32::from(holds) << bit);
        let name = tables.string(&program.ir.globals[resource.global].name);
        let (first, last) = (resource.register, resource.last_register());
        let record = [
            shape.class as u32,
            shape.kind as u32,
            resource.id,
            resource.space,
            first,
            last,
            name,
            flags,
        ];
        tables.record(Part::Resources, record);
    }
}

/// `owner` is the shader that the function belongs to, with whether it is the entry point itself.
fn add_function<'a>(
    tables: &mut Tables<'a>,
    program: &'a Program,
    name: &'a str,
    needs: &Needs,
    owner: Option<(&'a Shader, bool)>,
) {
    let options = &program.options;
    let entry = owner.filter(|owner| owner.1).map(|owner| owner.0);
    let mut record = vec![tables.string(name), tables.string(mangling::plain(name))];
    let resources: Vec<u32> = needs.resources.iter().map(|&position| position as u32).collect();
    let imports = program.routines.values().filter(|routine| needs.imports.contains(&routine.id));
    let imports: Vec<u32> =
        imports.map(|it| tables.string(&program.code.function(it.address).name)).collect();
    record.extend(
        [resources, imports].map(|list| if list.is_empty() { NOTHING } else { tables.list(list) }),
    );

    let kind = entry.map_or(LIBRARY_KIND, |shader| shader_kind(shader.entry.stage));
    let has_payload = entry.is_some_and(|shader| shader.entry.stage.traces_rays());
    record.extend([kind, if has_payload { needs.payload_bytes } else { 0 }, needs.attribute_bytes]);

    let features = needs.features.device_bits();
    let stages = match owner {
        Some((shader, _)) => Stages::of(shader.entry.stage),
        None => Stages::known_to(options.validator) - needs.unfit_stages,
    };
    let of_entry = entry.filter(|_| options.validator >= 8).map_or(0, oldest_model_of_entry);
    let model = needs.model.max(needs.features.oldest_model(options)).max(of_entry);
    record.extend([
        features as u32,
        (features >> 32) as u32,
        stages.bits(),
        version_word(kind, model),
    ]);

    if options.validator >= 8 {
        let waves = entry.and_then(Shader::wave_sizes).map_or(0, |[least, most]| least | most << 8);
        let (flags, details) = entry
            .map_or((0, NOTHING), |shader| stages::describe(tables, shader, options.validator));
        record.extend([waves | flags << 16, details]);
    }
    tables.record(Part::Functions, record);
}

/// What the stage and the attributes need, which validators count from 1.8 on.
fn oldest_model_of_entry(shader: &Shader) -> u32 {
    let stage = shader.entry.stage;
    match shader.wave_sizes() {
        _ if stage == Stage::Node => 8,
        Some([least, most]) if least != most => 8,
        Some(_) => 6,
        None if stage != Stage::Pixel && shader.needs.features.contains(Features::DERIVATIVES) => 6,
        None if matches!(stage, Stage::Mesh | Stage::Amplification) => 5,
        None if stage.traces_rays() => 3,
        None => 0,
    }
}

fn add_subobject<'a>(tables: &mut Tables<'a>, subobject: &'a Subobject) {
    const WORDS: usize = 6;
    let mut record = vec![subobject.kind, tables.string(subobject.name)];
    for field in &subobject.fields {
        match field {
            Field::Number(number) => record.push(*number),
            Field::Name(name) => record.push(tables.string(name)),
            Field::Names(names) => {
                let names: Vec<u32> = names.iter().map(|name| tables.string(name)).collect();
                record.push(tables.list(names));
            }
            Field::Bytes(bytes) => record.extend([tables.bytes(bytes), bytes.len() as u32]),
        }
    }
    record.resize(WORDS, 0);
    tables.record(Part::Subobjects, record);
}
