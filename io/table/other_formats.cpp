#include "table/other_formats.hpp"

#include <kermes/error.hpp>
#include <vector>

namespace kermes::detail {
namespace {

using namespace std::string_view_literals;

struct Format {
  std::string_view magic;
  std::string_view mark;  // anywhere in the start
  char const* name;
  std::string advice;
};

std::string with_python(std::string const& code) { return "convert it with `python3 -c \"" + code + "\"`"; }

std::string with_pandas(std::string const& reader) {
  return with_python("import pandas; pandas." + reader + "('FILE').to_csv('rows.csv', index=False)");
}

std::string unpacked_by(std::string const& program) { return "unpack it with `" + program + " <FILE >rows`"; }

/// The first that fits counts.
std::vector<Format> binary_formats() {
  std::string const as_csv = "save the sheet as CSV in UTF-8, or " + with_pandas("read_excel");
  std::string const as_file = "give it as a file, not through a pipe";
  return {
      {"\x93NUMPY", "'descr': [", "a NumPy .npy file of records",
       with_python("import numpy, pandas; pandas.DataFrame(numpy.load('FILE')).to_csv('rows.csv', index=False)")},
      {"\x93NUMPY", "", "a NumPy .npy file",
       with_python("import numpy; numpy.savetxt('rows.csv', numpy.load('FILE'), '%.17g', ',')")},
      {"PK\3\4", ".npy", "a NumPy .npz file",
       with_python("import h5py, numpy; h5py.File('rows.h5', 'w').update(numpy.load('FILE'))")},
      {"PK\3\4", "xl/", "an Excel workbook", as_csv},
      {"PK\3\4", "opendocument.spreadsheet", "an OpenDocument spreadsheet", as_csv},
      {"PK\3\4", "", "a zip archive", "unpack it with `python3 -m zipfile -e FILE .`"},
      {"\xd0\xcf\x11\xe0", "", "an Excel .xls workbook or another Office file", as_csv},
      {"PAR1", "", "a Parquet file", with_pandas("read_parquet")},
      {"ARROW1", "", "an Arrow (Feather) file", with_pandas("read_feather")},
      {"FEA1", "", "a Feather file", with_pandas("read_feather")},
      {"\xff\xff\xff\xff", "", "an Arrow stream",
       with_python("import pyarrow; pyarrow.ipc.open_stream('FILE').read_pandas().to_csv('rows.csv', index=False)")},
      {"\x1f\x8b", "", "compressed with gzip", unpacked_by("gunzip")},
      {"BZh", "1AY&SY", "compressed with bzip2", unpacked_by("bunzip2")},
      {"\xfd\x37zXZ", "", "compressed with xz", unpacked_by("unxz")},
      {"\x28\xb5\x2f\xfd", "", "compressed with zstd", unpacked_by("zstd -d")},
      {"\x80", "pandas", "a pickle of pandas", "if you trust it, " + with_pandas("read_pickle")},
      {"\x80", "", "a Python pickle", "load it in Python, and write its rows as CSV or HDF5"},
      {"MATLAB 5", "", "a MATLAB file before version 7.3", "write its rows with MATLAB's writematrix or writetable"},
      {"SQLite format 3", "", "an SQLite database", "write a table as CSV with `sqlite3 -csv -header`"},
      {"GRIB", "", "a GRIB file", "convert it to NetCDF, as ecCodes' grib_to_netcdf does"},
      {"\x0e\x03\x13\x01", "", "an HDF4 file", "convert it to HDF5, as h4toh5 does"},
      {"\x89HDF", "", "HDF5", as_file},
      {"CDF", "", "NetCDF", as_file},
  };
}

}  // namespace

void require_text(std::string_view start) {
  auto const starts_with = [&](std::string_view magic) { return start.substr(0, magic.size()) == magic; };
  if (starts_with("\xff\xfe") || starts_with("\xfe\xff"))
    fail("it is UTF-16 text; save it as UTF-8, or convert it with `iconv -f UTF-16 -t UTF-8`");
  // A header may start with any letters.
  bool const has_controls = start.find_first_of("\0\1\2\3\4\5\6\x1f"sv) != std::string_view::npos;
  if (!has_controls) return;
  for (Format const& format : binary_formats())
    if (starts_with(format.magic) && start.find(format.mark) != std::string_view::npos)
      fail("it is ", format.name, "; ", format.advice);
  if (start.find('\0') != std::string_view::npos)
    fail("it is neither UTF-8 text nor HDF5 nor NetCDF; Kermes reads delimited text, LibSVM, HDF5 and NetCDF");
}

}  // namespace kermes::detail
