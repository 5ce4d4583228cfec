//! Damaged programs give errors or valid IR, and one mistake does not hide the next.

use crate::{compile, options};

/// Its tokens are spaced, so that each can be taken out.
const PROGRAM: &str = "
    typedef struct { int count ; float4 sum [ 2 ] ; union { uint bits ; float value ; } ; } Cell ;
    enum { LIMIT = 4 } ;
    constant int table [ LIMIT ] = { 1 , [ 2 ] = 3 } ;
    static float scale ( const Cell * cell , int n ) { return n ? cell -> sum [ 1 ] . x : 1.0f ; }
    kernel void k ( global Cell * cells , read_only image2d_t image ) {
        local int shared [ LIMIT ] ;
        Cell own = { . count = 1 } ;
        for ( int i = 0 ; i < LIMIT ; ++ i ) {
            switch ( table [ i ] ) { case 1 : continue ; case 3 : goto done ; default : break ; }
            own . sum [ i & 1 ] . xy += read_imagef ( image , ( int2 ) ( i , 0 ) ) . zw ;
        }
        done : do atomic_inc ( shared ) ; while ( own . count -- > 0 ) ;
        int ( ^ twice ) ( int ) = ^ ( int x ) { return 2 * x ; } ;
        cells [ get_global_id ( 0 ) ] . value = scale ( & own , twice ( sizeof own ) ) ;
    }";

#[test]
fn a_program_without_any_one_token_or_without_its_end_is_refused_or_valid() {
    let options = options("-cl-std=CL2.0");
    assert_eq!(compile(PROGRAM, &options).err(), None);
    let tokens: Vec<&str> = PROGRAM.split_whitespace().collect();
    let mut refusals = 0;
    for cut in 0..tokens.len() {
        for rest in [&tokens[cut + 1..], &[]] {
            let text = [&tokens[..cut], rest].concat().join(" ");
            if let Err(messages) = compile(&text, &options) {
                assert!(!messages.is_empty(), "{text}");
                refusals += 1;
            }
        }
    }
    assert!(refusals > tokens.len(), "{refusals}");
}

#[test]
fn each_of_several_mistakes_is_reported_once() {
    let text = "void f(void) { int a = first; a = a + 1; }
        void g(void) { int b = ; }
        void h(void) { second(1); }";
    let messages = compile(text, &options("")).err().unwrap();
    let [first, syntax, second] = &messages[..] else { panic!("{messages:?}") };
    assert!(first.contains("`first`") && second.contains("`second`"), "{messages:?}");
    assert!(syntax.contains("expression"), "{syntax}");
}
