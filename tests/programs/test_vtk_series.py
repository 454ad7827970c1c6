"""VTK's own reader loads what vtk_writer wrote. write_scene.cpp gives the positions in closed form."""

import math
import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from vtkmodules.vtkIOXML import vtkXMLPolyDataReader

PROGRAM = Path(os.environ["FURIKO_TEST_PROGRAMS"]) / "write_scene"


def values(array: Any) -> list[float]:
    return [array.GetValue(i) for i in range(array.GetNumberOfValues())]


class VtkSeries(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def series(self, name: str, *flags: str) -> list[tuple[float, Any]]:
        subprocess.run([PROGRAM, self.folder / name, *flags], check=True)
        frames = []
        for entry in ElementTree.parse(self.folder / name).iterfind("Collection/DataSet"):
            reader = vtkXMLPolyDataReader()
            reader.SetFileName(str(self.folder / entry.attrib["file"]))
            reader.Update()
            frames.append((float(entry.attrib["timestep"]), reader.GetOutput()))
        return frames

    def test_times_points_and_cells(self) -> None:
        frames = self.series("a.pvd", "--rods=2", "--samples=4", "--end=1", "--cart", "--speed=3",
                             "--twist=1")
        self.assertEqual([time for time, _ in frames], [0, 1 / 3, 2 / 3, 1])
        for time, frame in frames:
            self.assertEqual(values(frame.GetFieldData().GetArray("TimeValue")), [time])
            # ParaView's y is up and its z points at the viewer.
            joints = [(3 * time, 0.0, 0.0)]
            for angle in (2 * math.sin(time / 2), 2 * math.sin(time)):
                x, y, z = joints[-1]
                out = math.sin(angle)
                joints.append((x + out * math.cos(1), y - math.cos(angle), z - out * math.sin(1)))
            self.assertEqual(frame.GetNumberOfPoints(), 6)
            for index, joint in enumerate([0, 1, 1, 2, 2, 0]):
                self.assertLess(math.dist(frame.GetPoint(index), joints[joint]), 1e-15)
            self.assertEqual(values(frame.GetPointData().GetArray("part")), [0, 0, 0, 0, 1, 2])
            self.assertEqual(values(frame.GetLines().GetConnectivityArray()), [0, 1, 2, 3])
            self.assertEqual((frame.GetNumberOfLines(), frame.GetNumberOfVerts()), (2, 6))

    def test_a_value_for_each_member_under_awkward_names(self) -> None:
        name = 'θ <"a" & b>'
        _, frame = self.series("R&D 'θ'.pvd", "--rods=1", "--samples=2", "--members=2", "--value-name", name,
                               "--values", "1e-100,0.1")[1]
        self.assertEqual(values(frame.GetPointData().GetArray("member")), [0, 0, 1, 1])
        self.assertEqual(values(frame.GetPointData().GetArray(name)), [1e-100, 1e-100, 0.1, 0.1])
        self.assertEqual(frame.GetPointData().GetScalars().GetName(), name)

    def test_a_shorter_run_leaves_no_frames_of_a_longer_one(self) -> None:
        self.series("a.pvd", "--samples=5")
        self.series("a.pvd", "--samples=2")
        self.assertEqual(sorted(os.listdir(self.folder)), ["a.pvd", "a_000000.vtp", "a_000001.vtp"])
