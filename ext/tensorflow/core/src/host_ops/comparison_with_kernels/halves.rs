//! Ops that are large enough to be computed in halves.

use super::cases::Case;
use super::{bind, compare, on_host, signature};
use crate::host::HostTensor;
use crate::testing::{host, Rng};
use crate::tf::attr::Attr;
use crate::tf::dtype::DType;

/// Their sums and products are exact, in any order.
fn whole_numbers(random: &mut Rng, dims: &[i64]) -> Vec<f32> {
    let count = dims.iter().product::<i64>();
    Vec::from_iter((0..count).map(|_| random.i8(-9..9).into()))
}

fn floats(random: &mut Rng, dims: &[i64]) -> HostTensor {
    host(DType::FLOAT, dims, &whole_numbers(random, dims))
}

#[test]
fn each_element_meets_its_own_partner_wherever_the_halves_meet() {
    let random = &mut Rng::with_seed(1);
    let pairs: [[&[i64]; 2]; 6] = [
        [&[40_001], &[40_001]],
        [&[40_001], &[]],
        [&[5001, 7], &[7]],
        [&[55, 701], &[701]],
        [&[3, 20_001], &[20_001]],
        [&[201, 1], &[301]],
    ];
    for dims in pairs {
        let [x, y] = dims.map(|dims| floats(random, dims));
        assert!(compare(
            &signature("Sub"),
            &Case::of([x.clone(), y.clone()])
        ));
        assert!(compare(&signature("Less"), &Case::of([y, x.clone()])));
        assert!(compare(&signature("Neg"), &Case::of([x])));
    }
}

#[test]
fn a_product_is_whole_whether_its_rows_or_its_terms_are_halved() {
    let random = &mut Rng::with_seed(2);
    let sizes = [
        [301, 33, 64],
        [33, 301, 64],
        [5, 9001, 10],
        [2, 1, 65_000],
        [1, 2001, 65],
    ];
    for [rows, depth, columns] in sizes {
        for flipped in [false, true] {
            let mut case = match flipped {
                false => Case::of([
                    floats(random, &[rows, depth]),
                    floats(random, &[depth, columns]),
                ]),
                true => Case::of([
                    floats(random, &[depth, rows]),
                    floats(random, &[columns, depth]),
                ]),
            };
            case.attrs = ["transpose_a", "transpose_b"]
                .map(|name| (name, Attr::Bool(flipped)))
                .into();
            assert!(compare(&signature("MatMul"), &case));
        }
    }
}

#[test]
fn a_row_of_a_product_has_the_same_bits_in_a_batch_of_any_size() {
    let random = &mut Rng::with_seed(4);
    for (depth, columns) in [(400, 100), (150, 100)] {
        let [a, b] = [(); 2].map(|()| Vec::from_iter((0..40_000).map(|_| random.f32())));
        let matrix = |elements: &[f32], rows: usize, columns: usize| {
            host(
                DType::FLOAT,
                &[rows as i64, columns as i64],
                &elements[..rows * columns],
            )
        };
        let [alone, among_many] = [1, 40].map(|rows| {
            let case = Case::of([matrix(&a, rows, depth), matrix(&b, depth, columns)]);
            let call = bind(&signature("MatMul"), &case).unwrap();
            on_host(&call, &case.inputs).unwrap()[0].elements::<f32>()[..columns].to_vec()
        });
        assert_eq!(alone, among_many);
    }
}

#[test]
fn a_subnormal_in_either_half_leaves_the_op_to_tensorflow() {
    let random = &mut Rng::with_seed(3);
    let dims = [401, 101];
    for place in [0, 401 * 101 / 2 - 1, 401 * 101 / 2, 401 * 101 - 1] {
        let mut elements = whole_numbers(random, &dims);
        elements[place] = f32::MIN_POSITIVE / 2.0;
        let x = host(DType::FLOAT, &dims, &elements);
        let declines = |op, inputs: &[&HostTensor]| {
            !compare(
                &signature(op),
                &Case::of(Vec::from_iter(inputs.iter().copied().cloned())),
            )
        };
        assert!(declines("Abs", &[&x]));
        assert!(declines("Mul", &[&x, &floats(random, &[])]));
        assert!(declines("MatMul", &[&floats(random, &[16, 401]), &x]));
    }
}
