//! Declares a parser or checker together with the part of it that a checkpoint saves.

/// Declares two structs. The second holds the fields that a checkpoint saves, and the first holds
/// those and its own, which each compilation makes anew. So no field can be left out of a
/// checkpoint by oversight.
///
/// The first gets `resume`, which takes the second and the other fields, and `snapshot`, which
/// clones the second out of it.
#[macro_export]
macro_rules! resumable {
    (
        $(#[$whole_attribute:meta])*
        $whole_visibility:vis struct $whole:ident<$lifetime:lifetime> {
            $($(#[$own_attribute:meta])* $own_visibility:vis $own:ident: $own_type:ty,)*
        }

        $(#[$saved_attribute:meta])*
        struct $saved:ident {
            $($(#[$attribute:meta])* $visibility:vis $field:ident: $field_type:ty,)*
        }
    ) => {
        $(#[$whole_attribute])*
        $whole_visibility struct $whole<$lifetime> {
            $($(#[$own_attribute])* $own_visibility $own: $own_type,)*
            $($(#[$attribute])* $visibility $field: $field_type,)*
        }

        $(#[$saved_attribute])*
        #[derive(Clone)]
        struct $saved {
            $($field: $field_type,)*
        }

        impl<$lifetime> $whole<$lifetime> {
            fn resume(saved: $saved, $($own: $own_type),*) -> Self {
                $whole { $($own,)* $($field: saved.$field,)* }
            }

            fn snapshot(&self) -> $saved {
                $saved { $($field: self.$field.clone(),)* }
            }
        }
    };
}
