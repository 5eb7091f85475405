"""Python TensorFlow's side of rows.rb. Answers each "row count" on standard input with seconds per call."""

import functools
import random
import sys
import timeit

import tensorflow as tf


def four():
    return tf.constant([1.0, 2.0, 3.0, 4.0])


def add():
    a, b = four(), four()
    return lambda: a + b


def add_function():
    a, b = four(), four()
    return lambda: tf.add(a, b)


def scale():
    t = four()
    return lambda: t * 2


def index():
    t = tf.random.uniform([100, 4])
    return lambda: t[7]


def matmul():
    m = tf.random.uniform([1024, 1024])
    return lambda: tf.matmul(m, m)


def from_array():
    values = [random.random() for _ in range(1_000_000)]
    return lambda: tf.constant(values)


def to_array():
    t = tf.random.uniform([1_000_000])
    return lambda: t.numpy().tolist()


def function():
    traced, x = tf.function(lambda x: tf.tanh(x * x + x), autograph=False), four()
    return lambda: traced(x)


def tape_step():
    variables = [tf.Variable(tf.random.normal(shape, stddev=0.05)) for shape in ([784, 128], [128], [128, 10], [10])]
    images, labels = tf.random.uniform([32, 784]), tf.random.uniform([32], maxval=10, dtype=tf.int32)

    def step():
        w1, b1, w2, b2 = variables
        with tf.GradientTape() as tape:
            logits = tf.matmul(tf.nn.relu(tf.matmul(images, w1) + b1), w2) + b2
            loss = tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(labels, logits))
        for variable, gradient in zip(variables, tape.gradient(loss, variables)):
            variable.assign_sub(gradient * 0.01)

    return step


@functools.cache
def prepared(row):
    return globals()[row]()


for line in sys.stdin:
    row, count = line.split()
    print(timeit.timeit(prepared(row), "import gc; gc.enable()", number=int(count)) / int(count), flush=True)
