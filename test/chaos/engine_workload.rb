# frozen_string_literal: true

require_relative "../support/engines"

module Chaos
  # Loads and uses the engines of test/support/engines.rb, whose answers must never change.
  class EngineWorkload
    ROWS = [1, 2, 3].freeze

    # This also fills the cache of `optimize:`.
    def self.prepare(folder)
      engines = Engines.new(folder).write
      expected = Engines::NAMES.to_h { |name| [name, ROWS.map(&engines.load(name))] }
      File.binwrite("#{folder}/expected", Marshal.dump(expected))
    end

    def initialize(folder, _scratch)
      @engines = Engines.new(folder)
      @expected = Marshal.load(File.binread("#{folder}/expected")) # rubocop:disable Security/MarshalLoad
      @wrong = []
    end

    def first_uses = Engines::NAMES.map { |name| -> { check(name, @engines.load(name)) } }
    def make_models = @loaded = Engines::NAMES.to_h { |name| [name, @engines.load(name)] }

    # Each is long enough to be cut short, and the first meets shapes that are new to the engine.
    def jobs = @loaded.map { |name, engine| -> { 8.times { check(name, engine) } } }

    def wrong_results
      @loaded.each { |name, engine| check(name, engine) }
      first_uses.each(&:call)
      @wrong
    end

    private

    def check(name, engine)
      ROWS.zip(@expected[name]) do |rows, wanted|
        got = engine.call(rows)
        same = got.size == wanted.size && got.zip(wanted).all? { |one, other| (one - other).abs < 1e-5 }
        @wrong << "#{name}: wanted #{wanted.first(4)}, got #{got.first(4)}" unless same
      end
    end
  end
end
