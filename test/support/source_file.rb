# frozen_string_literal: true

require "ripper"

# A file of lib/tensorflow: which modules it opens, and which constants and functions it names.
class SourceFile
  LIB = File.join(ROOT, "lib/tensorflow")
  # `path` is the full name below TensorFlow, as an Array. A bare one was not written as `Tf::Name`.
  Reference = Struct.new(:path, :bare)

  def self.all = @all ||= Dir.glob("**/*.rb", base: LIB).map { new(_1.delete_suffix(".rb")) }

  # Such as "dispatch/scope".
  attr_reader :name
  # The full name of each class and module that it opens.
  attr_reader :opened
  attr_reader :references
  # The names that it calls on `Tf`.
  attr_reader :functions

  def initialize(name)
    @name = name
    @opened = []
    @references = []
    @functions = []
    visit(Ripper.sexp(File.read(path, encoding: "UTF-8")), [])
  end

  def path = File.join(LIB, "#{name}.rb")

  private

  def visit(node, nesting)
    case node
    in [:module | :class, [:const_ref, [:@const, opened, _]], *rest]
      inner = [*nesting, opened]
      @opened << inner.join("::")
      visit(rest[..-2], nesting)
      visit(rest.last, inner)
    in [:call, [:var_ref, [:@const, "Tf" | "TensorFlow", _]], _, [:@ident, function, _]]
      @functions << function.to_sym
    in [:var_ref, [:@const, *]] | [:const_path_ref, *] if (names = written_names(node))
      note(names, nesting)
    in Array then node.each { |child| visit(child, nesting) }
    else nil
    end
  end

  def written_names(node)
    case node
    in [:var_ref, [:@const, name, _]] then [name]
    in [:const_path_ref, outer, [:@const, name, _]] then written_names(outer)&.push(name)
    else nil
    end
  end

  def note(names, nesting)
    return @references << Reference.new(names.drop(1), false) if %w[Tf TensorFlow].include?(names.first)

    scopes = nesting.size.downto(1).map { |depth| nesting.first(depth) }
    home = scopes.find { |scope| defines?(scope, names.first) }
    @references << Reference.new([*home.drop(1), *names], true) if home
  end

  # The parts for Rails are not loaded here, and nothing outside them names what they define.
  def defines?(scope, name)
    owner = scope.reduce(Object) do |outer, inner|
      outer.const_get(inner, false) if outer&.const_defined?(inner, false)
    end
    owner&.const_defined?(name, false)
  end
end
