//! Functions of whole vectors and matrices.

use lanec_ir::{Builder, Op, Value, Values};

use super::Call;
use super::math::{add, constant, multiply, multiply_add, reduce, scale};
use crate::lower::{Lowerer, Place};
use crate::types::{Kind, NumericShape};

pub(super) fn dot(builder: &mut Builder, left: Value, right: Value) -> Value {
    let ty = builder.type_of(left);
    let scalar = builder.module.types.component_type(ty);
    if scalar.is_float() && scalar != ty {
        return builder.emit(Op::Dot, scalar, &[left, right]);
    }
    let products = multiply(builder, left, right);
    reduce(builder, Op::Add, &[products])
}

pub(super) fn length(builder: &mut Builder, vector: Value) -> Value {
    if builder.type_of(vector).is_scalar() {
        return builder.unary(Op::FloatAbs, vector);
    }
    let square = dot(builder, vector, vector);
    builder.unary(Op::SquareRoot, square)
}

pub(super) fn distance(builder: &mut Builder, _: Kind, x: &[Value]) -> Value {
    let difference = builder.binary(Op::FloatSubtract, x[0], x[1]);
    length(builder, difference)
}

pub(super) fn normalize(builder: &mut Builder, _: Kind, x: &[Value]) -> Value {
    let square = dot(builder, x[0], x[0]);
    let factor = builder.unary(Op::InverseSquareRoot, square);
    multiply(builder, x[0], factor)
}

pub(super) fn cross(builder: &mut Builder, _: Kind, x: &[Value]) -> Value {
    let [forward, backward] = [(x[0], x[1]), (x[1], x[0])].map(|(left, right)| {
        let (left, right) = (builder.swizzle(left, &[1, 2, 0]), builder.swizzle(right, &[2, 0, 1]));
        multiply(builder, left, right)
    });
    builder.binary(Op::FloatSubtract, forward, backward)
}

pub(super) fn distance_vector(builder: &mut Builder, kind: Kind, x: &[Value]) -> Value {
    let (left, right) = (builder.parts(x[0]), builder.parts(x[1]));
    let one =
        if kind.is_float() { constant(builder, left[0], 1.0) } else { builder.int(kind.ir(), 1) };
    let product = multiply(builder, left[1], right[1]);
    builder.vector(&[one, product, left[2], right[3]])
}

fn is_negative(builder: &mut Builder, value: Value) -> Value {
    let zero = constant(builder, value, 0.0);
    builder.compare(Op::FloatLess, value, zero)
}

pub(super) fn face_forward(builder: &mut Builder, _: Kind, x: &[Value]) -> Value {
    let facing = dot(builder, x[1], x[2]);
    let faces_away = is_negative(builder, facing);
    let flipped = builder.unary(Op::FloatNegate, x[0]);
    builder.select(faces_away, x[0], flipped)
}

pub(super) fn lit(builder: &mut Builder, _: Kind, x: &[Value]) -> Value {
    let [zero, one] = [0.0, 1.0].map(|value| constant(builder, x[0], value));
    let [is_unlit, is_matte] = [x[0], x[1]].map(|cosine| is_negative(builder, cosine));
    let has_no_highlight = builder.binary(Op::Or, is_unlit, is_matte);
    let highlight = builder.binary(Op::Power, x[1], x[2]);
    let diffuse = builder.select(is_unlit, zero, x[0]);
    let specular = builder.select(has_no_highlight, zero, highlight);
    builder.vector(&[one, diffuse, specular, one])
}

pub(super) fn reflect(builder: &mut Builder, _: Kind, x: &[Value]) -> Value {
    let cosine = dot(builder, x[0], x[1]);
    let twice = scale(builder, cosine, 2.0);
    let along_normal = multiply(builder, x[1], twice);
    builder.binary(Op::FloatSubtract, x[0], along_normal)
}

pub(super) fn refract(builder: &mut Builder, _: Kind, x: &[Value]) -> Value {
    let &[incident, normal, ratio] = x else { unreachable!("the signature has three parameters") };
    let cosine = dot(builder, incident, normal);
    let one = constant(builder, ratio, 1.0);
    let [cosine_squared, ratio_squared] =
        [cosine, ratio].map(|value| multiply(builder, value, value));
    let sine_squared = builder.binary(Op::FloatSubtract, one, cosine_squared);
    let bent_sine_squared = multiply(builder, ratio_squared, sine_squared);
    let bent_cosine_squared = builder.binary(Op::FloatSubtract, one, bent_sine_squared);

    let scaled_cosine = multiply(builder, ratio, cosine);
    let bent_cosine = builder.unary(Op::SquareRoot, bent_cosine_squared);
    let normal_share = add(builder, scaled_cosine, bent_cosine);
    let along_incident = multiply(builder, incident, ratio);
    let along_normal = multiply(builder, normal, normal_share);
    let refracted = builder.binary(Op::FloatSubtract, along_incident, along_normal);
    let is_reflected = is_negative(builder, bent_cosine_squared);
    let zero = constant(builder, incident, 0.0);
    builder.select(is_reflected, zero, refracted)
}

pub(super) fn transpose(lowerer: &mut Lowerer, call: &Call) -> Place {
    let rows = call.rows(lowerer, 0);
    lowerer.transpose(&rows).into_iter().map(Place::Value).collect()
}

pub(super) fn determinant(lowerer: &mut Lowerer, call: &Call) -> Place {
    /// Laplace's expansion along the first of the last `columns.len()` rows. The builder shares the
    /// equal minors.
    fn minor(builder: &mut Builder, rows: &[Value], columns: &[u32]) -> Value {
        let row = rows[rows.len() - columns.len()];
        let mut sum = None;
        for (position, &column) in columns.iter().enumerate() {
            let mut term = builder.extract(row, column);
            if columns.len() > 1 {
                let cofactor = minor(
                    builder,
                    rows,
                    &[&columns[..position], &columns[position + 1..]].concat(),
                );
                term = multiply(builder, term, cofactor);
            }
            let op = if position % 2 == 0 { Op::FloatAdd } else { Op::FloatSubtract };
            sum = Some(sum.map_or(term, |sum| builder.binary(op, sum, term)));
        }
        sum.expect("a matrix has a column")
    }
    let shape = call.numeric(0).shape;
    if shape.rows() != shape.columns() {
        lowerer.error(lowerer.ir.span, "only a square matrix has a determinant");
        return lowerer.undefined(call.result);
    }
    let rows = call.rows(lowerer, 0);
    Place::Value(minor(&mut lowerer.ir, &rows, &[0, 1, 2, 3][..rows.len()]))
}

/// `mul`. A vector is a row on the left and a column on the right, and the longer of the inner
/// sides is cut short.
pub(super) fn product(lowerer: &mut Lowerer, call: &Call) -> Place {
    let (left, right) = (call.rows(lowerer, 0), call.rows(lowerer, 1));
    let shape = call.result.numeric().expect("a product is a number").shape;
    let rows: Values = match (call.numeric(0).shape, call.numeric(1).shape) {
        (_, NumericShape::Scalar) => {
            left.iter().map(|&row| multiply(&mut lowerer.ir, row, right[0])).collect()
        }
        (NumericShape::Scalar, _) => {
            right.iter().map(|&row| multiply(&mut lowerer.ir, row, left[0])).collect()
        }
        (_, NumericShape::Matrix(..)) => {
            left.iter().map(|&row| row_times_matrix(lowerer, row, &right)).collect()
        }
        _ => {
            let columns = lowerer.transpose(&left);
            Values::from_elem(row_times_matrix(lowerer, right[0], &columns), 1)
        }
    };
    Place::of_rows(&rows, shape)
}

/// Works on the matrix's rows or on its columns, whichever exist as whole vectors already.
fn row_times_matrix(lowerer: &mut Lowerer, row: Value, matrix: &[Value]) -> Value {
    let count =
        lowerer.ir.module.types.components(lowerer.ir.type_of(row)).min(matrix.len() as u32);
    let matrix = &matrix[..count as usize];
    let is_whole = |builder: &Builder, vector: &Value| {
        builder.function[*vector].op != Op::Construct && !builder.type_of(*vector).is_scalar()
    };
    if matrix.iter().any(|vector| is_whole(&lowerer.ir, vector)) {
        let builder = &mut lowerer.ir;
        let weights = builder.parts(row);
        let first = multiply(builder, matrix[0], weights[0]);
        let terms = matrix.iter().zip(weights).skip(1);
        return terms
            .fold(first, |sum, (&vector, weight)| multiply_add(builder, vector, weight, sum));
    }
    let row = lowerer.ir.shorten(row, count);
    let components: Values = lowerer
        .transpose(matrix)
        .into_iter()
        .map(|column| dot(&mut lowerer.ir, row, column))
        .collect();
    lowerer.ir.vector(&components)
}
