assertcat_library(assertcat_bytecode)
llvm_archives(assertcat_dotnet LLVMObject LLVMBinaryFormat LLVMTargetParser LLVMBitReader
              LLVMBitstreamReader LLVMCore LLVMIRReader LLVMAsmParser LLVMMC LLVMMCParser LLVMRemarks
              LLVMTextAPI LLVMDebugInfoCodeView)
