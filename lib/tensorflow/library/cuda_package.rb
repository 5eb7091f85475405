# frozen_string_literal: true

require_relative "../library"

module TensorFlow
  module Library
    # One of NVIDIA's Python packages, and the files that are kept of it.
    class CudaPackage
      attr_reader :version, :platform, :patterns, :sha256

      def initialize(component, version, platform, patterns, sha256)
        @component = component
        @version = version
        @platform = platform
        @patterns = patterns
        @sha256 = sha256
      end

      # The `and-cuda` extra of Google's package, less cuRAND and NVSHMEM, which it never opens.
      PINNED = [
        new("cublas", "12.9.3.13", "manylinux_2_27_x86_64",
            %w[lib/libcublas.so.12 lib/libcublasLt.so.12],
            "d7d51055f161b317c7105ddaae90e71eda059026074ffef93cf7cde2886bfe72"),
        new("cuda_cupti", "12.9.79", "manylinux_2_25_x86_64",
            %w[lib/libcupti.so.12 lib/*.so],
            "096bcf334f13e1984ba36685ad4c1d6347db214de03dbb6eebb237b41d9d934f"),
        new("cuda_nvcc", "12.9.86", "manylinux2010_x86_64",
            %w[bin/ptxas nvvm/libdevice/libdevice.10.bc],
            "5d6a0d32fdc7ea39917c20065614ae93add6f577d840233237ff08e9a38f58f0"),
        new("cuda_nvrtc", "12.9.86", "manylinux2010_x86_64",
            %w[lib/libnvrtc.so.12 lib/libnvrtc-builtins.so.12.9],
            "210cf05005a447e29214e9ce50851e83fc5f4358df8b453155d5e1918094dcb4"),
        new("cuda_runtime", "12.9.79", "manylinux2014_x86_64",
            %w[lib/libcudart.so.12],
            "25bba2dfb01d48a9b59ca474a1ac43c6ebf7011f1b0b8cc44f54eb6ac48a96c3"),
        new("cudnn", "9.29.0.40", "manylinux_2_27_x86_64",
            %w[lib/libcudnn.so.9 lib/libcudnn_*.so.9],
            "d9b9184290e7f9997bcd7ccaef4e992f7f736e0717755bbd6002afac611e97aa"),
        new("cufft", "11.4.1.4", "manylinux2014_x86_64",
            %w[lib/libcufft.so.11],
            "c67884f2a7d276b4b80eb56a79322a95df592ae5e765cf1243693365ccab4e28"),
        new("cusolver", "11.7.5.82", "manylinux_2_27_x86_64",
            %w[lib/libcusolver.so.11],
            "15da72d1340d29b5b3cf3fd100e3cd53421dde36002eda6ed93811af63c40d88"),
        new("cusparse", "12.5.10.65", "manylinux2014_x86_64",
            %w[lib/libcusparse.so.12],
            "73060ce019ac064a057267c585bf1fd5a353734151f87472ff02b2c5c9984e78"),
        new("nccl", "2.32.7", "manylinux_2_27_x86_64",
            %w[lib/libnccl.so.2],
            "bd5afed3ab97da24cfa7986abf061f84cb651f507d6b46ab12a0518f45cf5a4b"),
        new("nvjitlink", "12.9.86", "manylinux2010_x86_64",
            %w[lib/libnvJitLink.so.12],
            "e3f1171dbdc83c5932a45f0f4c99180a70de9bd2718c1ab77d14104f6d7147f9")
      ].freeze

      def name = "nvidia-#{@component.tr("_", "-")}-cu12"
      def requirement = "#{name}==#{version} --hash=sha256:#{sha256}"

      # TensorFlow's search path lacks NVRTC's folder. Both it and cuDNN search that of cuBLAS.
      def stored_folder = @component == "cuda_nvrtc" ? "nvidia/cublas" : folder

      # These two are relative to where pip unpacks it.
      def folder = "nvidia/#{@component}"
      def licence_folder = "#{name.tr("-", "_")}-#{version}.dist-info/licenses"
    end
  end
end
