# frozen_string_literal: true

# The settings that give a child a Vulkan driver: none if the machine has one, or else those of a software driver from
# conda-forge.
def vulkan_environment
  check = "Tf::Lite::Interpreter; exit Tf.const_get(:Serving)::LiteGpu.problem.nil?"
  return {} if system(RbConfig.ruby, "-W0", "-Ilib", "-rtensorflow", "-e", check)

  home = "#{CACHE}/lavapipe"
  drivers = -> { Dir.glob("share/vulkan/icd.d/lvp_icd*.json", base: home) }
  if drivers.call.empty?
    made = system(*%W[micromamba create -y -q -p #{home} -c conda-forge mesa-lavapipe libvulkan-loader])
    abort "No GPU was found. Install a Vulkan driver, or put micromamba on the PATH to get a software one." unless made
  end
  # Only the loader, so that the folder's other libraries replace none of the system's.
  mkdir_p "#{home}/loader", verbose: false
  ln_sf "#{home}/lib/libvulkan.so.1", "#{home}/loader", verbose: false
  {"VK_DRIVER_FILES" => "#{home}/#{drivers.call.first}",
   "LD_LIBRARY_PATH" => ["#{home}/loader", ENV.fetch("LD_LIBRARY_PATH", nil)].compact.join(":")}
end

namespace :test do
  desc "Run Lite models on the GPU, or else on a software Vulkan driver (minutes)"
  task(gpu: :compile) { sh vulkan_environment, RbConfig.ruby, "-Ilib", "-Itest", "test/slow/gpu.rb" }
end
