# frozen_string_literal: true

require "test_helper"
require "support/saving_child"

class SharedFolderTest < Minitest::Test
  include SavingChild

  parallelize_me!

  def test_readers_beside_a_writer_get_whole_saves
    assert_equal [true], child(<<~RUBY)
      save = ->(value) { set.(value) && [checkpoint.write("x"), manager.save, model.export("e")] }
      save.(1)
      writer = fork { 12.times { save.((_1 % 2) + 1) } }
      whole = []
      until Process.wait(writer, Process::WNOHANG)
        %w[x runs].each { whole << (checkpoint.restore(_1) && values.().one?) }
        whole << [1, 16].include?(served.("e"))
      end
      whole.uniq | [$?.success?]
    RUBY
  end

  def test_processes_that_share_a_folder_lose_no_entry
    assert_equal [10, 10], child(<<~RUBY)
      managers = %w[a b].map { Tf::Train::CheckpointManager.new(checkpoint, "runs", checkpoint_name: _1, max_to_keep: 10) }
      managers.each { |own| fork { 15.times { own.save } } }
      Process.waitall
      managers.map { _1.checkpoints.size }
    RUBY
  end

  def test_a_wait_for_the_lock_can_be_interrupted
    assert_equal "Timeout::Error", child(<<~RUBY)
      checkpoint.write("x")
      File.open(".") do |folder|
        folder.flock(File::LOCK_EX)
        Timeout.timeout(0.05) { checkpoint.restore("x") } rescue $!.class.name
      end
    RUBY
  end

  def test_readers_that_always_overlap_let_a_writer_in
    assert_equal [1], child(<<~RUBY)
      lock = Tf.const_get(:Files)::FolderLock
      3.times { Thread.new { lock.reading(Dir.pwd) { sleep(rand / 50) } while true } }
      set.(1)
      5.times { checkpoint.write("x") }
      checkpoint.restore("x") && values.()
    RUBY
  end
end
