//! Gives each resource the descriptor set and binding that DXC gives it.
//!
//! `vk::binding` comes first, then `register`, and the rest take the lowest free bindings in the
//! order of their declarations, used or not. The counter of an append or consume buffer follows its
//! buffer; those of other buffers, which exist only if they are used, come after all declarations,
//! and the heaps come last.

use lanec_ir::{
    BufferKind, Global, GlobalKind, Module, RegisterClass, Resource, ResourceCount, TypeData,
};
use lanec_source::Diagnostic;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Binding;
use super::Options;
use super::usage::Usage;

/// How many variables and bindings an array of resources becomes, if it is flattened. Longer ones
/// than any device could bind so are left whole.
pub(super) fn flattened_length(resource: &Resource, options: &Options) -> Option<u32> {
    match resource.count {
        ResourceCount::Array(length @ ..=0xffff) if options.flatten_resource_arrays => Some(length),
        _ => None,
    }
}

#[derive(Clone, Debug, Default)]
pub struct Bindings {
    /// Every resource but push constants and shader records. A flattened array has that of its
    /// first element.
    pub resources: FxHashMap<Global, Binding>,
    /// By the buffer that each counts.
    pub counters: FxHashMap<Global, Binding>,
    /// Each heap has a binding only if it is used.
    pub resource_heap: Option<Binding>,
    pub sampler_heap: Option<Binding>,
    pub counter_heap: Option<Binding>,
}

/// A resource or its counter.
#[derive(Clone, Copy)]
struct Claim<'m> {
    global: Global,
    resource: &'m Resource,
    class: RegisterClass,
    is_counter: bool,
}

impl Bindings {
    pub fn assign(module: &Module, options: &Options) -> Result<Bindings, Vec<Diagnostic>> {
        Bindings::with_usage(module, &Usage::of(module), options)
    }

    pub(super) fn with_usage(
        module: &Module,
        usage: &Usage,
        options: &Options,
    ) -> Result<Bindings, Vec<Diagnostic>> {
        let claims = claims(module, usage);
        // Once a struct holds resources, DXC leaves room for the elements of every array.
        let has_members = claims.iter().any(|claim| claim.resource.is_member);
        let count = |claim: &Claim| match claim.resource.count {
            ResourceCount::Array(length) if has_members => length,
            _ => flattened_length(claim.resource, options).unwrap_or(1),
        };
        let mut free = FreeBindings::default();
        free.taken.extend(
            [options.resource_heap, options.sampler_heap, options.counter_heap]
                .into_iter()
                .flatten(),
        );

        let (mut fixed, mut errors) = (Vec::new(), Vec::new());
        for claim in &claims {
            let binding = claim.fixed_binding(options).unwrap_or_else(|message| {
                errors.push(Diagnostic::error(module.globals[claim.global].span, message));
                None
            });
            free.taken.extend(binding.into_iter().flat_map(|first| first.run(count(claim))));
            fixed.push(binding);
        }
        if !errors.is_empty() {
            return Err(errors);
        }

        let mut bindings = Bindings::default();
        for (claim, fixed) in claims.iter().zip(fixed) {
            let is_shifted = options.shift_automatic_bindings && !claim.is_counter;
            let first = |set| if is_shifted { shift(options, claim.class, set) } else { 0 };
            let binding = fixed.unwrap_or_else(|| {
                match options.globals_binding.filter(|_| claim.resource.is_globals) {
                    Some(given) => given.plus(first(given.set)),
                    None => free.take(claim.set(options), first(claim.set(options)), count(claim)),
                }
            });
            if claim.is_counter { &mut bindings.counters } else { &mut bindings.resources }
                .insert(claim.global, binding);
        }
        let heaps = [
            (usage.resource_heap, options.resource_heap, "resource"),
            (usage.sampler_heap, options.sampler_heap, "sampler"),
            (usage.counter_heap, options.counter_heap, "counter"),
        ];
        if !options.register_bindings.is_empty()
            && let Some((_, _, name)) = heaps.iter().find(|heap| heap.0 && heap.1.is_none())
        {
            let message =
                format!("with `-fvk-bind-register`, the {name} heap needs `-fvk-bind-{name}-heap`");
            return Err(vec![Diagnostic::error(lanec_source::Span::NONE, message)]);
        }
        let mut heap = |is_used: bool, given: Option<Binding>| {
            is_used.then(|| given.unwrap_or_else(|| free.take(0, 0, 1)))
        };
        bindings.resource_heap = heap(usage.resource_heap, options.resource_heap);
        bindings.sampler_heap = heap(usage.sampler_heap, options.sampler_heap);
        bindings.counter_heap = heap(usage.counter_heap, options.counter_heap);
        Ok(bindings)
    }
}

fn claims<'m>(module: &'m Module, usage: &Usage) -> Vec<Claim<'m>> {
    let claim = |global: Global, is_counter| {
        let data = &module.globals[global];
        let GlobalKind::Resource(resource) = &data.kind else { return None };
        Some(Claim {
            global,
            resource,
            class: RegisterClass::of(&module.types[data.ty]),
            is_counter,
        })
    };
    let mut claims = Vec::new();
    let mut has_counter = FxHashSet::default();
    for (global, data) in &module.globals {
        match if let TypeData::Buffer(buffer) = module.types[data.ty] {
            Some(buffer.kind)
        } else {
            None
        } {
            Some(BufferKind::PushConstant | BufferKind::ShaderRecord) => {}
            Some(BufferKind::Append | BufferKind::Consume) => {
                has_counter.insert(global);
                claims.extend(claim(global, false).into_iter().chain(claim(global, true)));
            }
            _ => claims.extend(claim(global, false)),
        }
    }
    let counted = usage.counted.iter().filter(|&&global| has_counter.insert(global));
    claims.extend(counted.filter_map(|&global| claim(global, true)));
    claims
}

impl Claim<'_> {
    fn set(&self, options: &Options) -> u32 {
        self.resource
            .binding
            .map_or(self.resource.space, |(_, set)| set)
            .unwrap_or(options.default_set)
    }

    /// The binding that the source or the options name.
    fn fixed_binding(&self, options: &Options) -> Result<Option<Binding>, &'static str> {
        let resource = self.resource;
        let set = self.set(options);
        if !options.register_bindings.is_empty() && !self.is_counter {
            return self.mapped_binding(options).map(Some);
        }
        let number = match (resource.binding, resource.register) {
            _ if self.is_counter => resource.counter_binding,
            (Some((binding, _)), _) => Some(binding),
            (None, Some(register)) => {
                // The sampler of a pair must land on its image.
                let class = if resource.is_combined {
                    RegisterClass::ShaderResource
                } else {
                    register.class
                };
                Some(register.index.wrapping_add(shift(options, class, set)))
            }
            (None, None) => None,
        };
        Ok(number.map(|binding| Binding { set, binding }))
    }

    fn mapped_binding(&self, options: &Options) -> Result<Binding, &'static str> {
        if self.resource.is_globals {
            return options
                .globals_binding
                .ok_or("with `-fvk-bind-register`, loose globals need `-fvk-bind-globals`");
        }
        let register = self
            .resource
            .register
            .ok_or("with `-fvk-bind-register`, every resource needs a register")?;
        let space = self.resource.space.unwrap_or(options.default_set);
        let mapped = options
            .register_bindings
            .iter()
            .rfind(|given| (given.register, given.space) == (register, space));
        mapped
            .map(|given| given.binding)
            .ok_or("no `-fvk-bind-register` names this resource's register")
    }
}

fn shift(options: &Options, class: RegisterClass, set: u32) -> u32 {
    let given =
        |space| options.shifts.iter().rfind(|shift| (shift.class, shift.space) == (class, space));
    given(Some(set)).or_else(|| given(None)).map_or(0, |shift| shift.amount)
}

#[derive(Default)]
struct FreeBindings {
    taken: FxHashSet<Binding>,
    /// Where the last search for a free run of bindings ended, by its start and its length.
    resume_at: FxHashMap<(Binding, u32), Binding>,
}

impl FreeBindings {
    fn take(&mut self, set: u32, first: u32, count: u32) -> Binding {
        let start = Binding { set, binding: first };
        let next = self.resume_at.entry((start, count)).or_insert(start);
        while let Some(clash) = next.run(count).find(|binding| self.taken.contains(binding)) {
            *next = clash.plus(1);
        }
        self.taken.extend(next.run(count));
        *next
    }
}
