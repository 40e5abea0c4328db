"""Recipes for arrays, tables and scientific formats."""

from pathlib import Path

import pytest

from tests.holder_recipes.registry import Call, file_to_write, new_file, raw_bytes, recipe, zeros

recipe("h5py.", "netCDF4.", "tables.", "pandas.HDFStore")(file_to_write)
recipe("numpy.memmap", "pyarrow.memory_map", "pyarrow.OSFile", "pyarrow.input_stream")(raw_bytes)
recipe("pyarrow.output_stream", "tifffile.TiffWriter")(new_file)


@recipe("pyarrow.create_memory_map")
def new_map(path):
    return Call(path, {"size": 4096})


@recipe("numpy.lib.format.open_memmap")
def saved_array(path):
    pytest.importorskip("numpy").save(path + ".npy", zeros())
    return Call(path + ".npy")


@recipe("xarray.")
def netcdf_file(path):
    pytest.importorskip("netCDF4")
    pytest.importorskip("xarray").Dataset({"values": ("x", zeros())}).to_netcdf(path + ".nc")
    return Call(path + ".nc")


@recipe("pandas.ExcelFile")
def workbook(path):
    pytest.importorskip("openpyxl").Workbook().save(path + ".xlsx")
    return Call(path + ".xlsx")


@recipe("fiona.")
def shapefile(path):
    schema = {"geometry": "Point", "properties": {"name": "str"}}
    return Call(path + ".shp", {"mode": "w", "driver": "ESRI Shapefile", "schema": schema})


@recipe("rasterio.")
def raster(path):
    pytest.importorskip("PIL.Image").new("L", (4, 4)).save(path, "TIFF")
    return Call(path)


@recipe("numpy.load")
def mapped_array(path):
    return Call(saved_array(path).path, switches={"mmap_mode": "r"})


@recipe("joblib.")
def dumped_array(path):
    pytest.importorskip("joblib").dump(zeros(), path)
    return Call(path, switches={"mmap_mode": "r"})


@recipe("xarray.open_mfdataset")
def netcdf_files(path):
    pytest.importorskip("dask")
    return netcdf_file(path)


@recipe("xarray.open_zarr")
def zarr_folder(path):
    pytest.importorskip("zarr")
    pytest.importorskip("xarray").Dataset({"values": ("x", zeros())}).to_zarr(path)
    return Call(path, use=lambda data: data.load())


@recipe("scipy.")
def classic_netcdf_file(path):
    with pytest.importorskip("scipy.io").netcdf_file(path, "w") as file:
        file.createDimension("x", 4)
        file.createVariable("values", "i", ("x",))[:] = 0
    return Call(path)


@recipe("openpyxl.")
def workbook_to_stream(path):
    return Call(workbook(path).path, switches={"read_only": True})


def frame():
    return pytest.importorskip("pandas").DataFrame({"number": range(4)})


@recipe("pandas.ExcelWriter")
def new_workbook(path):
    pytest.importorskip("openpyxl")
    return Call(
        path + ".xlsx",
        {"engine": "openpyxl"},
        use=lambda writer: frame().to_excel(writer),
        spoil=lambda writer, path: writer(path, engine="openpyxl"),  # it has no sheet
    )


IN_CHUNKS = {"chunksize": 1, "iterator": True}


@recipe("pandas.read_")
def text_table(path):
    Path(path).write_text("number\n1\n2\n")
    return Call(path, switches=IN_CHUNKS)


@recipe("pandas.read_json")
def json_lines(path):
    frame().to_json(path, orient="records", lines=True)
    return Call(path, {"lines": True}, switches=IN_CHUNKS)


@recipe("pandas.read_stata")
def stata_file(path):
    frame().to_stata(path)
    return Call(path, use=next, switches=IN_CHUNKS)


@recipe("pandas.read_hdf")
def hdf_table(path):
    pytest.importorskip("tables")
    frame().to_hdf(path, key="numbers", format="table")
    return Call(path, switches=IN_CHUNKS)


def arrow_table():
    return pytest.importorskip("pyarrow").table({"number": [1]})


@recipe("pyarrow.parquet.ParquetFile")
def parquet_file(path):
    pytest.importorskip("pyarrow.parquet").write_table(arrow_table(), path)
    return Call(path)


@recipe("pyarrow.")
def arrow_writer(path):
    return Call(path, {"schema": arrow_table().schema})


def written_by(opener, path):
    table = arrow_table()
    with getattr(pytest.importorskip("pyarrow.ipc"), opener)(path, table.schema) as writer:
        writer.write(table)
    return Call(path)


@recipe("pyarrow.ipc.open_file", "pyarrow.ipc.RecordBatchFileReader")
def ipc_file(path):
    return written_by("new_file", path)


@recipe("pyarrow.ipc.open_stream", "pyarrow.ipc.RecordBatchStreamReader")
def ipc_stream(path):
    return written_by("new_stream", path)


@recipe("zarr.")
def zipped_store(path):
    return Call(path, {"mode": "w"}, use=pytest.importorskip("zarr").group)


@recipe("astropy.")
def fits_file(path):
    pytest.importorskip("astropy.io.fits").writeto(path, zeros())

    def with_a_bad_header(open_fits, path):
        units = open_fits(path, "update")
        del units[0].header["SIMPLE"]
        units[0].header["BITPIX"] = 7
        return units

    return Call(path, spoil=with_a_bad_header)


@recipe("astropy.io.fits.getdata")
def fits_data(path):
    return Call(fits_file(path).path, opt_outs={"memmap": False})


@recipe("nibabel.")
def brain_image(path):
    voxels = zeros().reshape(16, 16, 16)
    pytest.importorskip("nibabel").Nifti1Image(voxels, None).to_filename(path + ".nii")
    return Call(path + ".nii", use=lambda image: image.get_fdata())


@recipe("tifffile.")
def tiff_file(path):
    pytest.importorskip("tifffile").imwrite(path, zeros().reshape(64, 64))
    return Call(path)


@recipe("shapefile.")
def shapes(path):
    with pytest.importorskip("shapefile").Writer(path + ".shp") as writer:
        writer.field("name", "C")
        writer.point(0, 0)
        writer.record("origin")
    return Call(path + ".shp")
