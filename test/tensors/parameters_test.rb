# frozen_string_literal: true

require "test_helper"

# What IRB and editors see of a function, and how its arguments find their places.
class ParametersTest < Minitest::Test
  NAMESPACES = %i[Audio Bitwise Image IO Linalg Math NN Random Signal Strings].freeze

  def test_parameters_are_the_real_ones
    [Tf::Math, Tf].each do |namespace|
      named = namespace.method(:reduce_sum).parameters.select { |kind, _| %i[opt key].include?(kind) }

      assert_equal %i[input_tensor axis keepdims], named.map(&:last)
    end
  end

  def test_every_function_shows_its_parameters_and_its_def
    assert_operator functions.size, :>, 500
    functions.each do |function|
      file, line = function.source_location
      real_names = function.super_method.parameters.map(&:last)

      assert_empty real_names - function.parameters.map(&:last), function.name
      assert_match(/\bdef (self\.)?#{function.name}\b/, File.readlines(file, encoding: "UTF-8")[line - 1])
    end
  end

  def test_the_first_top_level_call_is_like_any_other
    assert_equal [%w[shape dtype], [2, 2], [1]], in_child(<<~RUBY)
      doubling = Module.new { def constant(value) = super(value * 2) }
      [forked { Tf.method(:zeros).parameters.map(&:last) & %i[shape dtype] },
       forked { Tf.singleton_class.prepend(doubling).then { Array.new(2) { Tf.constant(1).value } } },
       forked { Tf.freeze.constant(value: [1]).value }]
    RUBY
  end

  def test_a_backtrace_names_the_line_of_the_def
    error = assert_raises(ArgumentError) { Tf::Math.reduce_sum }
    frames = error.backtrace_locations.select { |frame| frame.base_label == "reduce_sum" }

    assert_equal [Tf::Math.method(:reduce_sum).source_location], frames.map { [_1.path, _1.lineno] }.uniq
  end

  def test_an_argument_goes_by_position_or_by_name
    x = [[1, 2], [3, 4]]
    results = [Tf.reduce_sum(x, 1, true), Tf.reduce_sum(x, 1, keepdims: true),
               Tf.reduce_sum(keepdims: true, axis: 1, input_tensor: x)]

    assert_equal [[[3], [7]]] * 3, results.map(&:value)
    assert_equal [3], Tf.slice([1, 2, 3], size: [1], begin: [2]).value
  end

  def test_mistakes_are_named
    assert_match(/axis is given both/, assert_raises(ArgumentError) { Tf.reduce_sum([1], 0, axis: 0) }.message)
    assert_match(/unknown keyword: :axes/, assert_raises(ArgumentError) { Tf.reduce_sum([1], axes: 0) }.message)
    assert_match(/given 4, expected 1/, assert_raises(ArgumentError) { Tf.reduce_sum([1], 0, true, 1) }.message)
    assert_match(/given 1, expected 2/, assert_raises(ArgumentError) { Tf.add(1) }.message)
  end

  def test_the_callers_keywords_are_left_alone
    options = {axis: 0, name: "total"}
    Tf.reduce_sum([1], **options)

    assert_equal({axis: 0, name: "total"}, options)
  end

  # An alias is written out, so its parameters and defaults could drift from its function's.
  def test_each_alias_hands_its_function_the_same_arguments
    checked, differing = in_child(<<~RUBY)
      namespaces = [Tf, *#{NAMESPACES}.map { Tf.const_get(_1) }]
      is_alias = ->(path) { path.end_with?("aliases.rb") }

      # The first real function that the call enters, and the values of its parameters.
      reached = lambda do |function, arguments, keywords|
        catch(:reached) do
          trace = TracePoint.new(:call) do |point|
            next if is_alias.(point.path) || namespaces.none? { _1.singleton_class == point.defined_class }

            values = point.parameters.to_h { |_, name| [name, point.binding.local_variable_get(name)] }
            throw :reached, [point.self.method(point.method_id), values]
          end
          trace.enable { function.call(*arguments, **keywords) }
        end
      end

      all = namespaces.flat_map { |home| home.singleton_methods(false).map { home.method(_1) } }
      aliases = all.select { is_alias.(_1.source_location.first) }
      differing = aliases.reject do |function|
        parameters = function.super_method.parameters
        arguments = parameters.filter_map { |kind, name| name unless kind == :key }
        every_keyword = parameters.filter_map { |kind, name| [name, name] if kind == :key }.to_h
        [{}, every_keyword].all? do |keywords|
          target, values = reached.(function, arguments, keywords)
          target.super_method.parameters == parameters && reached.(target, arguments, keywords).last == values
        end
      end
      [aliases.size, differing.map(&:name)]
    RUBY

    assert_operator checked, :>, 80
    assert_empty differing
  end

  private

  def functions
    namespaces = [Tf, *NAMESPACES.map { |name| Tf.const_get(name) }]
    all = namespaces.flat_map { |namespace| namespace.singleton_methods.map { |name| namespace.method(name) } }
    all.select { |function| function.owner.is_a?(Tf.const_get(:Functions)::PythonArguments) }
  end
end
