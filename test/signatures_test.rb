# frozen_string_literal: true

require "test_helper"
require_relative "support/declared_types"

# Keeps sig/ in step with the public API. sig/internal is only validated, by `rake lint`.
class SignaturesTest < Minitest::Test
  # Without signatures so far: folders of lib/tensorflow, and names of constants or functions.
  UNSIGNED = %w[keras].freeze

  STRUCT_METHODS = Struct.new(:field).singleton_methods(false).freeze
  FORWARDED = [%i[rest *], %i[keyrest **], %i[block &]].freeze

  def test_every_public_constant_is_declared
    known = environment.class_decls.keys + environment.constant_decls.keys

    assert_empty(["Tf", *public_constants_in(Tf).keys].reject { |name| known.include?(type_name(name)) })
  end

  def test_every_public_method_is_declared
    assert_empty(sides.flat_map { |owner, kind| labels(owner, kind, implemented(owner, kind) - declared(owner, kind)) })
  end

  # A subclass may declare an inherited method again, to give it other types.
  def test_every_declared_method_is_public
    stale = sides.flat_map do |owner, kind|
      extra = declared(owner, kind) - implemented(owner, kind)
      labels(owner, kind, extra.reject { |name| inherited?(holder(owner, kind), name) })
    end

    assert_empty stale
  end

  # The first overload is the canonical form. The others may move parameters between position and name.
  def test_parameters_match
    each_signature do |label, overloads, parameters|
      next if parameters == FORWARDED

      required, keywords = %i[req keyreq].map { |kind| names(parameters, kind) }
      canonical = overloads.first.type

      assert_equal required.size, (canonical.required_positionals + canonical.trailing_positionals).size, label
      next if parameters.assoc(:keyrest)

      assert_equal keywords.sort, canonical.required_keywords.keys.sort, label
      assert_equal names(parameters, :key).sort, canonical.optional_keywords.keys.sort, label
      overloads.each { |overload| assert_empty keywords_of(overload.type) - parameters.map(&:last), label }
    end
  end

  # An alias hides its parameters, so it must repeat a function's signature: that of its namesake, if it has one.
  def test_aliases_repeat_their_function
    homes = [*namespaces, Tf::Data::Dataset]
    functions = homes.flat_map { |owner| declared(owner, :singleton).map { |name| [owner, name] } }
    aliases, originals = functions.partition { |owner, name| parameters_of(owner.singleton_class, name) == FORWARDED }

    refute_empty aliases
    aliases.each do |owner, name|
      namesakes = originals.select { |_, other| other == name }
      candidates = (namesakes.empty? ? originals : namesakes).map { |home, other| overloads(home, :singleton, other) }

      assert candidates.include?(overloads(owner, :singleton, name)), "#{owner}.#{name} differs from its function"
    end
  end

  private

  def environment = DeclaredTypes.environment
  def type_name(name) = TypeName("::#{name}")
  def holder(owner, kind) = kind == :singleton ? owner.singleton_class : owner
  def labels(owner, kind, names) = names.map { |name| "#{owner}#{kind == :singleton ? "." : "#"}#{name}" }
  def names(parameters, kind) = parameters.select { |own, _| own == kind }.map { |_, name| name }
  def keywords_of(function) = function.required_keywords.keys + function.optional_keywords.keys

  def unsigned?(name, file)
    UNSIGNED.any? { |word| word.casecmp?(name.to_s) || file&.match?(%r{/lib/tensorflow/#{word}(/|\.rb\z|\z)}) }
  end

  # Ruby 3.1 forgets where an autoloaded constant came from, but not where its methods did.
  def file_of(owner, name)
    file = owner.autoload?(name) || owner.const_source_location(name).first
    return file if file || !(value = owner.const_get(name)).is_a?(Module)

    value.instance_methods(false).filter_map { value.instance_method(_1).source_location&.first }.first
  end

  # Each public constant's value, by its full name.
  def public_constants_in(owner)
    owner.constants(false).each_with_object({}) do |name, found|
      next if unsigned?(name, file_of(owner, name))

      value = found["#{owner}::#{name}"] = owner.const_get(name)
      found.merge!(public_constants_in(value)) if value.is_a?(Module) && value.name == "#{owner}::#{name}"
    end
  end

  def public_modules = [Tf, *public_constants_in(Tf).values.grep(Module)].uniq
  def namespaces = public_modules.grep_v(Class) - [Tf::RawOps]

  # With the private modules that give public classes their methods.
  def sides
    mixins = public_modules.flat_map(&:included_modules).select do |mixin|
      mixin.name&.start_with?("TensorFlow::") && mixin.public_instance_methods(false).any?
    end
    (public_modules | mixins).product(%i[singleton instance])
  end

  def implemented(owner, kind)
    home = holder(owner, kind)
    names = home.public_instance_methods(false) + (home.private_instance_methods(false) & [:initialize])
    names -= STRUCT_METHODS if kind == :singleton && owner < Struct
    names -= raw_ops(names) if home == Tf::RawOps.singleton_class
    names.reject do |name|
      file, line = unwrapped(home, name).source_location
      unsigned?(name, file) || api_private?(file, line)
    end
  end

  # Those that other tests have called, and so defined. `send` is written out.
  def raw_ops(names) = (names - [:send]).select { |name| Tf.const_get(:OpCatalog).find(name) }

  def api_private?(file, line)
    return false unless file && File.file?(file)

    above = File.readlines(file, encoding: "UTF-8").first(line - 1).reverse.map(&:strip)
    above.take_while { _1.start_with?("#") }.include?("# @api private")
  end

  def inherited?(home, name) = home.public_method_defined?(name) && home.instance_method(name).owner != home

  def declared(owner, kind)
    declarations = environment.class_decls[type_name(owner)]&.decls.to_a.map(&:decl)
    internal = DeclaredTypes::SIG.join("internal").to_s
    outside = declarations.reject { _1.location.buffer.name.to_s.start_with?(internal) }
    outside.flat_map(&:members).select { _1.respond_to?(:kind) && _1.kind == kind }.flat_map { method_names(_1) }
  end

  def method_names(member)
    case member
    when RBS::AST::Members::Alias then [member.new_name]
    when RBS::AST::Members::AttrAccessor then [member.name, :"#{member.name}="]
    when RBS::AST::Members::AttrWriter then [:"#{member.name}="]
    else [member.name]
    end
  end

  def overloads(...) = DeclaredTypes.overloads(...)

  def each_signature
    sides.each do |owner, kind|
      (declared(owner, kind) & implemented(owner, kind)).each do |name|
        yield labels(owner, kind, [name]).first, overloads(owner, kind, name), parameters_of(holder(owner, kind), name)
      end
    end
  end

  def wrapped?(method) = method.owner.is_a?(Tf.const_get(:PythonArguments))
  def unwrapped(home, name) = home.instance_method(name).then { wrapped?(_1) ? _1.super_method : _1 }

  # The wrapper around a function adds `name:`.
  def parameters_of(home, name)
    parameters = unwrapped(home, name).parameters
    wrapped?(home.instance_method(name)) ? parameters | [%i[key name]] : parameters
  end
end
