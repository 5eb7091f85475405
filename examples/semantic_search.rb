# frozen_string_literal: true

# Finds help articles by what a question means, though the two may share no word.
#
#   ruby -Ilib examples/semantic_search.rb "I can't get into my account"

require "tensorflow"

Article = Struct.new(:title, :body, :embedding)
ARTICLES = [
  Article.new("Reset your password", "We email you a link that lets you sign in again."),
  Article.new("Refunds", "Return an item within 30 days, and we pay you back in full."),
  Article.new("Track a parcel", "See where your order is, and when the courier will arrive."),
  Article.new("Change your card", "Update the payment method that your subscription is billed to."),
  Article.new("Export your data", "Download all of your invoices and contacts as CSV files.")
].freeze

query = ARGV.fetch(0, "My package still hasn't shown up")
model = Tf::Pretrained.load(ARGV.fetch(1, "sentence-transformers/all-MiniLM-L6-v2"))

# Embed each record once, when it is written. An Array of Floats fits a JSON or a vector column.
embeddings = model.embed(ARTICLES.map { |article| "#{article.title}. #{article.body}" })
ARTICLES.zip(embeddings.value) { |article, embedding| article.embedding = embedding }

# This model's embeddings have a length of 1, so their dot product is their cosine.
index = Tf.constant(ARTICLES.map(&:embedding))
scores = (index * model.embed(query)).sum(axis: 1).value

puts query
ARTICLES.zip(scores).max_by(3, &:last).each do |article, score|
  puts format("%<score>6.2f  %<title>s", score:, title: article.title)
end
