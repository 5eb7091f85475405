# frozen_string_literal: true

# A YARD extension, loaded by .yardopts, that leaves only the public API in the reference.
#
# A public class gets many methods from internal modules. They become the class's own here, and
# then everything internal is dropped: private constants, what is inside them, and `@api private`.
module PublicAPI
  # Many files open one module. Its comment is the one in the file that is named after it.
  module OwnComment
    def register_docstring(object, *)
      return super unless object.is_a?(YARD::CodeObjects::NamespaceObject)

      own_file = File.basename(parser.file, ".rb").delete("_").casecmp?(object.name.to_s)
      super if own_file || object.docstring.blank?
    end
  end

  # YARD 0.9.28 takes `value in pattern` for a `case`, and fails when it finds no such keyword.
  module OneLinePatterns
    def on_case(*)
      @map.delete("case") if @map["case"] == []
      super
    end
  end

  # `Other.prepend(Hooks)` changes a class from outside, which is no part of the API.
  module OwnMixins
    def process
      super unless statement.namespace
    end
  end

  class << self
    # The paths of what was dropped, for test/reference_test.rb.
    attr_reader :hidden

    def apply
      YARD::Registry.all(:method).each { |method| inherit_comment(method) }
      shown = YARD::Registry.all(:module, :class).reject { |namespace| internal?(namespace) }
      shown.each { |namespace| adopt_methods(namespace) }
      forget_internal_ancestors(shown)
      dropped = YARD::Registry.all.select { |object| internal?(object) }
      @hidden = dropped.select { |object| marked_private?(object) }.map(&:path)
      dropped.each { |object| drop(object) }
    end

    private

    def parsed?(object) = object.is_a?(YARD::CodeObjects::Base) && !object.root?
    def marked_private?(object) = object.tag(:api)&.text == "private"

    def internal?(object)
      return false unless parsed?(object)

      object.visibility != :public || marked_private?(object) || internal?(object.namespace)
    end

    # Where the methods of one scope come from, nearest first: pairs of a namespace and its scope.
    def lineage(namespace, scope)
      return [] unless parsed?(namespace)
      return lineage(aliased_by(namespace), scope) if namespace.type == :constant

      mixed_in = namespace.mixins(scope).flat_map { |mixin| lineage(mixin, :instance) }
      inherited = namespace.type == :class ? lineage(namespace.superclass, scope) : []
      [[namespace, scope], *mixed_in, *inherited]
    end

    def aliased_by(constant) = YARD::Registry.resolve(constant.namespace.namespace, constant.value)

    def own_methods(namespace, scope)
      namespace.children.select { |child| child.type == :method && child.scope == scope }
    end

    def find_method(namespace, scope, name) = namespace.child(type: :method, scope:, name:)

    # An override with no comment of its own means what the method that it overrides means.
    def inherit_comment(method)
      return if method.constructor? || !method.docstring.empty? || marked_private?(method)

      overridden = lineage(method.namespace, method.scope).drop(1).filter_map do |ancestor, scope|
        find_method(ancestor, scope, method.name)
      end
      source = overridden.find { |other| !other.docstring.empty? || marked_private?(other) }
      method.docstring = source.docstring.to_raw if source
    end

    def adopt_methods(namespace)
      %i[class instance].each do |scope|
        ancestors = lineage(namespace, scope).drop(1)
        methods = ancestors.flat_map { |ancestor| own_methods(*ancestor) }.uniq(&:name)
        methods.each do |method|
          next unless internal?(method.namespace) && method.visibility == :public

          copy(method, namespace, scope) unless find_method(namespace, scope, method.name)
        end
      end
    end

    def copy(method, namespace, scope)
      adopted = YARD::CodeObjects::MethodObject.new(namespace, method.name, scope)
      adopted.docstring = method.docstring.to_raw
      adopted.parameters = method.parameters
      adopted.signature = method.signature
      adopted.source = method.source if method.source
      adopted.add_file(method.file, method.line, true)
    end

    def forget_internal_ancestors(namespaces)
      namespaces.each do |namespace|
        namespace.class_mixins.reject! { |mixin| internal?(mixin) }
        namespace.instance_mixins.reject! { |mixin| internal?(mixin) }
        next unless namespace.type == :class

        namespace.superclass = namespace.superclass.superclass while internal?(namespace.superclass)
      end
    end

    def drop(object)
      namespace = object.namespace
      namespace.children.delete(object)
      if object.type == :method
        namespace.aliases.delete(object)
        namespace.attributes[object.scope].delete_if { |_, pair| pair[:read] == object }
      end
      YARD::Registry.delete(object)
    end
  end

  require "yard/parser/ruby/ruby_parser"
  YARD::Parser::Ruby::RipperParser.prepend(OneLinePatterns)
  YARD::Handlers::Ruby::MixinHandler.prepend(OwnMixins)
  YARD::Handlers::Base.prepend(OwnComment)
  YARD::Parser::SourceParser.after_parse_list { apply }
end
