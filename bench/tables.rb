# frozen_string_literal: true

require "tmpdir"

# The benchmark's tables.
class Tables
  include Harness

  # The threads of LibTorch's OpenMP spin for 0.2 s.
  REST_SECONDS = {"Torch.rb" => 0.25}.freeze

  def initialize(python) = @python = python

  def beside_python(rows)
    table("Work", "Gem", "Python", "Faster by", "Target")
    rows.group_by(&:env).each do |env, alike|
      Peer.gem(env) do |gem|
        Peer.open(env, @python, file("peer.py")) do |python|
          alike.each { |row| versus(row.title, *compare(gem.side(row.key), python.side(row.key)), row.target) }
        end
      end
    end
  end

  def start
    programs = {"a new process, to its first sum" => "add(1.0, 2.0)", "the same, to its first kernel" => "exp(1.0)"}
    programs.each do |title, call|
      commands = [[*RUBY, "-e", "require 'tensorflow'; Tf.#{call}.value"],
                  [@python, "-c", "import tensorflow as tf; tf.#{call}.numpy()"]]
      rounds = Array.new(5) { commands.map { |command| time(1) { output_of(*command) } } }
      versus(title, *typical(rounds), 4)
    end
  end

  # The other ways to compute on small tensors: TensorFlow's C API by itself, and Ruby's other libraries.
  def floor
    table("Work", "Gem", "Other", "Faster by", "Target")
    Dir.mktmpdir do |folder|
      output_of("cc", "-O2", "-o", "#{folder}/add", file("native_add.c"), "-ldl")
      beside("a loop in C", %w[add], "#{folder}/add", Tf.library_path)
    end
    {"Numo" => "numo/narray", "Torch.rb" => "torch"}.each do |name, feature|
      next unless installed?(feature)

      keys = %w[add scale constant tensordot dot index matmul tape_step embedding_steps]
      beside(name, keys, *RUBY, file("other_gems.rb"), feature)
    end
  end

  def torch_steps
    return unless installed?("torch")

    table("Work", "Gem", "Other", "Faster by", "Target")
    keys = %w[lstm_step convnet_step transformer_step transformer_xla]
    beside("Torch.rb", keys, *RUBY, file("other_gems.rb"), "torch")
  end

  def csv_library
    table("Work", "Gem", "Other", "Faster by", "Target")
    Peer.gem do |gem|
      Peer.open(*RUBY, file("ruby_csv.rb")) do |other|
        versus("#{Rows.all["csv"].title}; Ruby's CSV", *compare(gem.side("csv"), other.side("csv")), 5)
      end
    end
  end

  def csv_growth = growth(Rows.all.values_at("csv", "csv_shuffled"))

  def limits
    table("Work", "Time", "Limit")
    {require: ['require "tensorflow"', 0.05], inspect: ["inspect of a 1 GB tensor", 0.01],
     timeout: ["Timeout.timeout(1) around an endless loop", 1.5],
     ticker: ["a 10 ms ticker's longest gap, 2 s matmul", 0.1]}.each do |key, (title, limit)|
      puts line(title, duration(Float(output_of(*RUBY, file("limits.rb"), key.name))), duration(limit))
    end
  end

  def scaling
    require_relative "../test/support/local_cluster"
    table("Work", "Two", "One", "Faster by", "Target")
    pairs = {workers: ["one-thread workers, a convnet at batch 512", 1.5],
             threads: ["Ruby threads on MobileNet, threads: 1", 1.7]}
    pairs.each do |key, (title, target)|
      sides = [2, 1].map { |count| LocalCluster.isolated(*RUBY, file("scaling.rb"), key.name, count.to_s) }
      Peer.open(*sides[0]) { |two| Peer.open(*sides[1]) { versus(title, *compare(two.side(0), _1.side(0)), target) } }
    end
  end

  def growth(rows = Rows.all.values.uniq(&:setup))
    table("At ten times the size", "Time", "Grew by", "Peak MB", "From")
    rows.each do |row|
      (time, peak), (large_time, large_peak) = [1, 10].map { |size| time_and_peak(row, size) }
      puts line(row.title, duration(large_time), ratio(large_time / time), large_peak.round, peak.round)
    end
  end

  private

  def file(name) = File.join(__dir__, name)
  def installed?(feature) = system(*RUBY, "-e", "require '#{feature}'", err: File::NULL)

  def versus(title, ours, theirs, target)
    puts line(title, duration(ours), duration(theirs), ratio(theirs / ours), "#{target}x")
  end

  def beside(name, keys, *command)
    Peer.gem do |gem|
      Peer.open(*command) do |other|
        keys.select { |key| other.side(key).call(1).positive? }.each do |key|
          theirs = resting(other.side(key), REST_SECONDS.fetch(name, 0))
          versus("#{Rows.all[key].title}; #{name}", *compare(gem.side(key), theirs), 1)
        end
      end
    end
  end

  def time_and_peak(row, size)
    Peer.gem({**row.env, "SIZE" => size.to_s}) do |gem|
      side = gem.side(row.key)
      seconds = warm_up(side)
      [seconds > 0.2 ? seconds : side.call((0.5 / seconds).ceil), gem.side(:peak).call(0)]
    end
  end
end
