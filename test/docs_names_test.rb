# frozen_string_literal: true

require "test_helper"
require "json"

# The manual's lists of what is missing are Python's names less the gem's, and its lists of Keras's parts are the gem's.
# test/oracle/record_names.py records Python's names.
class DocsNamesTest < Minitest::Test
  PYTHON = JSON.parse(File.read("#{ROOT}/test/fixtures/python_names.json"))
  KERAS_CLASSES = %w[Layers Losses Metrics Optimizers Initializers Regularizers Constraints].freeze

  def test_missing_functions
    missing = PYTHON["methods"].to_h { |owner, names| [owner, names - methods_of(owner)] }

    assert_same_lists missing, rows_in(section("missing.md", "Functions"))
  end

  def test_missing_classes
    missing = PYTHON["constants"].to_h { |owner, names| [owner, names - constants_of(owner)] }

    assert_same_lists missing, rows_in(section("missing.md", "Classes"))
  end

  def test_keras_classes
    present = KERAS_CLASSES.to_h { |kind| [kind, constants_of("Tf::Keras::#{kind}")] }
    present["Optimizers"] += constants_of("Tf::Keras::Optimizers::Schedules")
    listed = KERAS_CLASSES.to_h { |kind| [kind, names_in(section("keras-classes.md", kind)).grep(/\A[A-Z]/)] }

    assert_same_lists present, listed
  end

  def test_keras_activations
    listed = names_in(section("keras-classes.md", "Activations"))

    assert_same_lists({activations: ported("Tf::Keras::Activations")}, {activations: listed})
  end

  def test_keras_ops
    listed = names_in(section("keras-ops.md", "Functions"))

    assert_same_lists({ops: ported("Tf::Keras::Ops")}, {ops: listed})
  end

  private

  def assert_same_lists(wanted, listed)
    corrections = (wanted.keys | listed.keys).flat_map do |row|
      right = wanted.fetch(row, [])
      written = listed.fetch(row, [])
      (right - written).map { "#{row}: add #{_1}" } + (written - right).map { "#{row}: remove #{_1}" }
    end

    assert_empty corrections
  end

  def constants_of(owner) = Object.const_get(owner).constants.map(&:name)

  # What a class only inherits from Ruby, such as Enumerable's `reduce`, is not Python's method of that name.
  def methods_of(owner)
    home = Object.const_get(owner)
    inherited = Object.instance_methods + Enumerable.instance_methods
    own = home.is_a?(Class) ? (home.instance_methods - inherited) + home.instance_methods(false) : []
    (home.singleton_methods + own).map(&:name)
  end

  def ported(owner) = PYTHON["methods"].fetch(owner) & methods_of(owner)

  def section(page, heading)
    File.read("#{ROOT}/docs/#{page}", encoding: "UTF-8")[/^## #{heading}\n(.*?)(?=^## |\z)/m, 1] or
      flunk "#{page} has no section #{heading}"
  end

  def names_in(text) = text.scan(/`(\w+)`/).flatten

  # From each row's first cell, a module, to the names in its second.
  def rows_in(text) = text.scan(/^\| `([\w:]+)` \|(.*)\|$/).to_h.transform_values { names_in(_1) }
end
