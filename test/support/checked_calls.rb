# frozen_string_literal: true

require_relative "declared_types"

# Makes real calls, and asserts that each fits its signature in sig/.
module CheckedCalls
  private

  def with_keywords(arguments, keywords) = keywords.empty? ? arguments : [*arguments, keywords]

  # Makes the call, asserts that it fits, and returns its result.
  def checked(receiver, name, *arguments, **keywords, &block)
    result = receiver.public_send(name, *arguments, **keywords, &block)
    given = with_keywords(arguments, keywords)

    assert DeclaredTypes.fit?(receiver, name, given, result, block_given: !block.nil?),
           -> { "no overload of #{name} on #{receiver.inspect} takes #{given} and gives #{result.inspect}" }
    result
  end

  # Each row is a method's name and its arguments.
  def table(receiver, *rows) = rows.map { |name, *arguments| checked(receiver, name, *arguments) }
  def read(receiver, *names) = table(receiver, *names)
end
