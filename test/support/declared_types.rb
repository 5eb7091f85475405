# frozen_string_literal: true

require "rbs"
require "rbs/test"

# The signatures in sig/, and whether a call that really happened fits them.
module DeclaredTypes
  SIG = Pathname(File.expand_path("../../sig", __dir__))

  # rbs's own check ignores the arguments of a generic alias such as `nest[Tensor]`, and those of a Hash's subclass.
  class Check < RBS::Test::TypeCheck
    def value(object, type)
      case type
      when RBS::Types::Alias then value(object, builder.expand_alias2(type.name, type.args))
      when RBS::Types::ClassInstance then super && outputs_fit?(object, type)
      else super
      end
    end

    private

    def outputs_fit?(object, type)
      type.name.name != :Outputs || object.all? { |key, item| key.is_a?(String) && value(item, type.args.first) }
    end
  end

  class << self
    def type_name(name) = RBS::TypeName.respond_to?(:parse) ? RBS::TypeName.parse("::#{name}") : TypeName("::#{name}")

    def environment
      @environment ||= begin
        loader = RBS::EnvironmentLoader.new
        loader.add(library: "pathname")
        loader.add(path: SIG)
        RBS::Environment.from_loader(loader).resolve_type_names
      end
    end

    # `kind` is :singleton or :instance.
    def overloads(owner, kind, name)
      builder.public_send(:"build_#{kind}", type_name(owner)).methods.fetch(name).method_types
    end

    # Keywords are the last of the `arguments`, as a Hash.
    def fit?(receiver, name, arguments, result, block_given: false)
      owner, kind = receiver.is_a?(Module) ? [receiver, :singleton] : [receiver.class, :instance]
      check = Check.new(self_class: receiver.class, builder:, sample_size: nil, unchecked_classes: [])
      method_call = RBS::Test::ArgumentsReturn.return(arguments:, value: result)
      trace = RBS::Test::CallTrace.new(method_name: name, method_call:, block_calls: [], block_given:)
      overloads(owner, kind, name).any? { |overload| check.method_call(name, overload, trace, errors: []).empty? }
    end

    private

    def builder = @builder ||= RBS::DefinitionBuilder.new(env: environment)
  end
end
