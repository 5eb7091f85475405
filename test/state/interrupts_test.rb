# frozen_string_literal: true

require "test_helper"
require "support/saving_child"

class SaveInterruptsTest < Minitest::Test
  include SavingChild

  parallelize_me!

  slow def test_a_kill_at_any_rename_leaves_the_old_save_or_the_new
    found, leftovers = child(<<~RUBY)
      kinds = [[-> { checkpoint.write("x") }, -> { checkpoint.restore("x") && values.() }],
               [-> { manager.save }, -> { checkpoint.restore("runs") && values.() }],
               [-> { model.export("e") }, -> { [served.("e")**0.25] + File.read("e/labels").bytes }]]
      model.export("e")
      File.write("e/labels", "")
      found = kinds.map do |save, read|
        (0..).each_with_object([]) do |renames, seen|
          set.(1)
          save.()
          Process.wait(fork do
            before(File.singleton_class, :rename) { exit!(1) if (renames -= 1) < 0 }
            set.(2)
            save.()
          end)
          seen << read.()
          break seen.uniq if $?.success?
        end
      end
      [found, Dir.glob("**/.saving*/drafts", File::FNM_DOTMATCH)]
    RUBY

    assert_equal [[[[1], [2]]] * 3, []], [found, leftovers]
  end

  def test_a_save_leaves_the_draft_of_one_that_is_running
    assert_equal [%w[a b.keras], "whole"], child(<<~RUBY)
      Tf.const_get(:Files)::Atomic.file("a") do |draft|
        File.write(draft, "whole")
        forked { model.save("b.keras") }
      end
      [Dir.children(".").sort, File.read("a")]
    RUBY
  end

  def test_no_interrupt_cuts_a_restore_in_two
    assert_equal [[[2]]] * 3, child(<<~RUBY)
      set.(2)
      checkpoint.write("x")
      model.save_weights("m.weights.h5")
      interrupt = nil
      before(Tf::Variable, :assign) { interrupt&.call }
      seen = nil
      trap("USR1") { seen = Tf::Keras.load_model(model.save("seen.keras")).weights.map { _1.value[0][0] }.uniq }
      ways = [->(thread) { thread.raise(Timeout::Error) }, :kill.to_proc, ->(_) { Process.kill(:USR1, $$) }]
      ways.map do |way|
        [-> { checkpoint.restore("x") }, -> { model.load_weights("m.weights.h5") }].map do |restore|
          set.(1)
          assigned = 0
          Thread.new do
            victim = Thread.current
            interrupt = -> { way.(victim) if (assigned += 1) == 3 }
            restore.()
          rescue Timeout::Error
            nil
          end.join
          sleep 0.01 until seen || way != ways.last
          (values.() | Array(seen)).tap { seen = interrupt = nil }
        end.uniq
      end
    RUBY
  end

  def test_a_timeout_in_a_save_arrives_and_leaves_a_whole_one
    assert_equal [[1, 16], true, %w[e runs]], child(<<~RUBY)
      random = Random.new(1)
      saves = [-> { model.export("e") }, -> { manager.save }]
      set.(1)
      saves.each(&:call)
      seen = [served.("e")]
      set.(2)
      countdown = 0
      main = Thread.current
      %i[rename unlink lstat].each { before(File.singleton_class, _1) { main.raise(Timeout::Error) if (countdown -= 1).zero? } }
      40.times do |round|
        begin
          countdown = random.rand(1..50)
          saves[round % 2].()
        rescue Timeout::Error
          nil
        end
        countdown = 0
        seen << served.("e")
        raise "miscounted" unless manager.latest_checkpoint.end_with?("-\#{checkpoint.save_counter.to_i}")
        raise "unlisted" unless manager.checkpoints.size == Dir.glob("runs/*.index").size
      end
      [seen.uniq, checkpoint.restore("runs") && values.() == [2], Dir.children(".").sort]
    RUBY
  end

  def test_a_trap_saves_in_the_middle_of_a_save
    assert_equal [["ckpt-2"], [2]], child(<<~RUBY)
      trapped = false
      trap("TERM") { set.(2) && manager.save }
      before(File.singleton_class, :rename) { (trapped = true) && Process.kill(:TERM, $$) && sleep(0.01) unless trapped }
      set.(1)
      manager.save
      [manager.checkpoints.map { File.basename(_1) }, checkpoint.restore("runs") && values.()]
    RUBY
  end

  def test_each_save_and_load_works_in_a_trap_as_the_first_use
    script = <<~RUBY
      found = nil
      trap("TERM") do
        model = Tf::Keras::Sequential.new([Tf::Keras::Input([1]), Tf::Keras::Layers::Dense.new(1, kernel_initializer: :ones)])
        checkpoint = Tf::Train::Checkpoint.new(model:)
        checkpoint.restore(checkpoint.save("[a]/c"))
        model.load_weights(model.save_weights("m.weights.h5"))
        model.save("m.keras")
        2.times { model.export("e") }
        Tf.models.folder = "."
        found = %w[m e].map { Tf.models.reload(_1).predict([[2]]).values.first.value }
      end
      Process.kill(:TERM, $$)
      sleep 0.01 until found
      found
    RUBY

    assert_equal [[[2]]] * 2, Dir.mktmpdir { in_child(script, chdir: _1) }
  end
end
