//! Writes the products that [`crate::vulkan::products`] finds.

use lanec_ir::Value;
use spirv::Op;

use super::Shader;
use super::descriptors::View;
use crate::vulkan::products::{Matrix, Product, Weight};
use crate::vulkan::usage::Path;
use crate::writer::{Id, Words};

impl Shader<'_> {
    pub(super) fn product(&mut self, instruction: Value) -> Option<Id> {
        use lanec_ir::Op::{Construct, FloatMultiply, MultiplyAdd};
        if !matches!(self.function[instruction].op, Construct | FloatMultiply | MultiplyAdd) {
            return None;
        }
        let product = self.flavour.products.roots.remove(&instruction)?;
        let ty = self.result_type(instruction);
        Some(match product {
            Product::MatrixTimesVector(matrix, weights) => {
                value!(
                    self,
                    MatrixTimesVector,
                    ty,
                    self.matrix(matrix, instruction),
                    self.weights(&weights, instruction)
                )
            }
            Product::VectorTimesMatrix(vector, matrix) => {
                value!(
                    self,
                    VectorTimesMatrix,
                    ty,
                    self.id(vector),
                    self.matrix(matrix, instruction)
                )
            }
            Product::VectorTimesScalar(vector, weight) => {
                value!(self, VectorTimesScalar, ty, self.id(vector), self.weight(weight))
            }
        })
    }

    fn weight(&mut self, Weight { source, component }: Weight) -> Id {
        let id = self.id(source);
        component.map_or(id, |component| self.component(id, self.numbers_of(source), component))
    }

    fn weights(&mut self, weights: &[Weight], product: Value) -> Id {
        let source = weights[0].source;
        let components = self.numbers_of(weights[0].source).components;
        let starts_whole = (0..components)
            .all(|at| weights.get(at as usize) == Some(&Weight { source, component: Some(at) }));
        let mut parts = Words::from_iter(starts_whole.then(|| self.id(source)));
        parts.extend(
            weights[if starts_whole { components as usize } else { 0 }..]
                .iter()
                .map(|&weight| self.weight(weight)),
        );
        let ty = self.number_type(self.numbers_of(product).with_components(weights.len() as u32));
        if let [whole] = parts[..] { whole } else { self.value(Op::CompositeConstruct, ty, &parts) }
    }

    /// The products of one region share their matrices.
    fn matrix(&mut self, Matrix { columns, address }: Matrix, product: Value) -> Id {
        let key = (self.function.instructions[product].region, columns);
        if let Some(&known) = self.flavour.matrices.get(&key) {
            return known;
        }
        let column = self.result_type(key.1[0]);
        let ty = self.declare(Op::TypeMatrix, &[column, key.1.len() as u32]);
        let place = address
            .and_then(|address| self.place(&Path::of(self.function, address), View::Declared));
        let id = match place {
            Some(place) if place.form.is_transposed(&self.module.types, place.ty) => {
                let (pointer, stored) = self.pointer_to(&place);
                value!(self, Transpose, ty, value!(self, Load, stored, pointer))
            }
            Some(place) if self.stored_type(place.ty, place.form).id == ty => {
                value!(self, Load, ty, self.pointer_to(&place).0)
            }
            // Its buffer holds it as an array.
            Some(place) => {
                let parts = self.parts_of(&place).unwrap_or_default();
                let columns: Words =
                    parts.iter().map(|part| self.load_from(part, part.ty, &[])).collect();
                self.value(Op::CompositeConstruct, ty, &columns)
            }
            None => {
                let columns = self.ids(&key.1);
                self.value(Op::CompositeConstruct, ty, &columns)
            }
        };
        self.flavour.matrices.insert(key, id);
        id
    }
}
