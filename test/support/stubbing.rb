# frozen_string_literal: true

# Minitest 6, which comes with Ruby 4.0, has no `stub`.
module Stubbing
  # For the length of the block, the object's method is that lambda.
  def stubbing(object, name, replacement)
    own = object.singleton_class
    original = own.instance_method(name) if own.method_defined?(name, false)
    own.remove_method(name) if original
    own.define_method(name) { |*arguments, **options, &block| replacement.call(*arguments, **options, &block) }
    yield
  ensure
    own.remove_method(name)
    own.define_method(name, original) if original
  end
end
