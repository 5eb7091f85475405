# frozen_string_literal: true

require_relative "functions/random_stream"

module TensorFlow
  # Random tensors, as in Python's `tf.random`.
  #
  # Every draw takes the next numbers of one sequence, also inside a traced function. `set_seed`
  # makes a run repeat, though not with Python's numbers. Each forked child draws numbers of its
  # own.
  #
  # A draw's own `seed:` makes it repeat from run to run without `set_seed`. It does not make two
  # calls agree, since the result also depends on how many draws came before.
  #
  # @example
  #   Tf::Random.normal([3], seed: 1) == Tf::Random.normal([3], seed: 1) # => false
  module Random
    extend Functions::Namespace

    functions { require_relative "random/draws" }
  end
end
