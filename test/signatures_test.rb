# frozen_string_literal: true

require "test_helper"
require_relative "support/declared_types"

# Keeps sig/ in step with the public API. sig/internal is only validated, by `rake lint`.
class SignaturesTest < Minitest::Test
  STRUCT_METHODS = Struct.new(:field).singleton_methods(false).freeze
  FORWARDED = [%i[rest *], %i[keyrest **], %i[block &]].freeze
  # The modules that wrap a function or a layer's `call` and `build`, and any keyword that each adds.
  WRAPPERS = {Tf.const_get(:Functions)::PythonArguments => :name,
              Tf::Keras.const_get(:LayerWrapper) => :training,
              Tf::Keras.const_get(:Operations)::Wrapper => nil}.freeze

  # Until something looks them up, the top-level functions have stand-ins.
  def setup = Tf.singleton_methods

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

  # An alias repeats a function's signature: that of its namesake, if it has one.
  def test_aliases_repeat_their_function
    homes = [*namespaces, Tf::Data::Dataset] - [Tf::Keras::Activations, Tf::Keras::Ops]
    functions = homes.flat_map { |owner| declared(owner, :singleton).map { |name| [owner, name] } }
    aliases, originals = functions.partition { |owner, name| alias?(owner.method(name)) }

    refute_empty aliases
    aliases.each do |owner, name|
      namesakes = originals.select { |_, other| other == name }
      candidates = (namesakes.empty? ? originals : namesakes).map { |home, other| overloads(home, :singleton, other) }

      assert candidates.include?(overloads(owner, :singleton, name)), "#{owner}.#{name} differs from its function"
    end
  end

  # Their constructors pass the options of their superclasses on as `**options`.
  def test_keras_constructors_take_their_settings
    classes = public_modules.grep(Tf::Keras.const_get(:Constructible))

    refute_empty classes
    classes.each do |owner|
      declaration = Tf::Keras.const_get(:Declaration).of(owner)
      settings = declaration.checks.keys + declaration.ignored
      written = owner.ancestors.grep(Class).flat_map { names(_1.instance_method(:initialize).parameters, :key) }
      canonical = overloads(owner, :instance, :initialize).first.type
      keywords = canonical.optional_keywords.keys
      positionals = (canonical.required_positionals + canonical.optional_positionals).map(&:name)

      assert_empty settings - keywords - positionals, owner.name
      assert_empty keywords - settings - written, owner.name
      assert_equal declaration.positional & positionals, positionals & (settings + declaration.fixed.keys), owner.name
    end
  end

  private

  def alias?(method) = method.source_location.first.end_with?("aliases.rb")
  def environment = DeclaredTypes.environment
  def type_name(name) = DeclaredTypes.type_name(name)
  def holder(owner, kind) = kind == :singleton ? owner.singleton_class : owner
  def labels(owner, kind, names) = names.map { |name| "#{owner}#{kind == :singleton ? "." : "#"}#{name}" }
  def names(parameters, kind) = parameters.select { |own, _| own == kind }.map { |_, name| name }
  def keywords_of(function) = function.required_keywords.keys + function.optional_keywords.keys

  # Each public constant's value, by its full name.
  def public_constants_in(owner)
    owner.constants(false).each_with_object({}) do |name, found|
      value = found["#{owner}::#{name}"] = owner.const_get(name)
      found.merge!(public_constants_in(value)) if value.is_a?(Module) && value.name == "#{owner}::#{name}"
    end
  end

  def public_modules = [Tf, *public_constants_in(Tf).values.grep(Module)].uniq
  def namespaces = public_modules.grep_v(Class) - [Tf::RawOps]

  # With the private modules and classes that give the public constants their methods.
  def sides
    extended = public_modules.map(&:singleton_class)
    holders = public_modules + extended + public_constants_in(Tf).values.map(&:class)
    sources = holders.flat_map(&:ancestors).uniq.select do |source|
      source.name&.start_with?("TensorFlow::") && source.public_instance_methods(false).any?
    end
    (public_modules | sources).product(%i[singleton instance])
  end

  def implemented(owner, kind)
    home = holder(owner, kind)
    names = home.public_instance_methods(false) + (home.private_instance_methods(false) & [:initialize])
    names -= STRUCT_METHODS if kind == :singleton && owner < Struct
    names -= raw_ops(names) if home == Tf::RawOps.singleton_class
    names.reject { |name| api_private?(*unwrapped(home, name).source_location) }
  end

  # Those that other tests have called, and so defined. `send` is written out.
  def raw_ops(names) = (names - [:send]).select { |name| Tf.const_get(:Dispatch)::OpCatalog.find(name) }

  def api_private?(file = nil, line = nil)
    return false unless file && File.file?(file)

    above = File.readlines(file, encoding: "UTF-8").first(line - 1).reverse.map(&:strip)
    above.take_while { _1.start_with?("#") }.include?("# @api private")
  end

  def inherited?(home, name)
    (name == :initialize || home.public_method_defined?(name)) && unwrapped(home, name).owner != home
  end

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

  def unwrapped(home, name)
    method = home.instance_method(name)
    method = method.super_method while WRAPPERS.key?(method.owner.class)
    method
  end

  def parameters_of(home, name)
    added = WRAPPERS[home.instance_method(name).owner.class] unless name == :build
    unwrapped(home, name).parameters | (added ? [[:key, added]] : [])
  end
end
