# frozen_string_literal: true

# What is timed. A row's block takes how many times its usual size to be, and gives the lambda to time.
# peer.py has a function of the same key for each row.
module Rows
  Row = Struct.new(:key, :title, :target, :setup, :env)

  def self.all = @all ||= {}
  def self.row(key, title, target, env: {}, &setup) = all[key.to_s] = Row.new(key.to_s, title, target, setup, env)

  # The same work, beside Keras with the settings that are quickest for it.
  def self.tuned(key, title) = row("#{key}_tuned", title, 1, &all.fetch(key.to_s).setup)

  %w[tensors models records training steps csv].each { |file| require_relative "rows/#{file}" }
end
